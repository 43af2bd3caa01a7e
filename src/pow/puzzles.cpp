#include "pow/puzzles.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "pow/single_mask.h"

namespace quern::pow {
namespace {

constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr size_t longest_user = 32, longest_nonce = 64, longest_resource = 256, nonce_offset = 76;

bool consists_of(std::string_view text, std::string_view besides_alphanumerics) {
  return std::ranges::all_of(text, [&](char c) {
    return base64.substr(0, 62).find(c) != std::string_view::npos ||
           besides_alphanumerics.find(c) != std::string_view::npos;
  });
}

bool is_user(std::string_view user) { return !user.empty() && user.size() <= longest_user && consists_of(user, "_-"); }
constexpr std::string_view user_rule = "a user name is 1 to 32 of a-z, A-Z, 0-9, _ and -";

keyspace::Element literal(std::string_view text) {
  const auto only = std::make_shared<StringList>();
  only->add(text);
  return {only};
}

keyspace::Element base64_digits(size_t count) { return {keyspace::parse_set(base64, {}), count, count}; }

struct NonceSpace final : SingleMask<keyspace::OrderedSpace> {
  using SingleMask::SingleMask;

  Big rank_of(std::string_view candidate) const override { return nonce_of(candidate); }
  Big horizon_of(const Big& rank) const override { return rank + 1; }
};

}  // namespace

// The longest nonce reaches a second block even after a name of one letter.
keyspace::Pattern shallenge_pattern(std::string_view user) {
  const size_t slash = user.find('/');
  if (!is_user(user.substr(0, slash))) throw Error("'{:.60}' will not do: {}", printable(user), user_rule);
  const std::string_view start = slash == std::string_view::npos ? "" : user.substr(slash + 1);
  if (start.size() >= longest_nonce || !consists_of(start, "+/"))
    throw Error("'{:.70}' cannot start a nonce: use up to 63 of a-z, A-Z, 0-9, + and /", printable(start));
  return {literal(fmt::format("{}/{}", user.substr(0, slash), start)), base64_digits(longest_nonce - start.size())};
}

std::optional<std::string> shallenge_objection(std::string_view entry) {
  const size_t slash = entry.find('/');
  if (slash == std::string_view::npos) return "a SHAllenge entry is user/nonce";
  if (!is_user(entry.substr(0, slash))) return std::string(user_rule);
  const std::string_view nonce = entry.substr(slash + 1);
  if (nonce.empty() || nonce.size() > longest_nonce || !consists_of(nonce, "+/"))
    return "a nonce is 1 to 64 of a-z, A-Z, 0-9, + and /";
  return std::nullopt;
}

// The random field is part of the space: it holds the slowest digits, which the seed decides.
keyspace::Pattern stamp_pattern(std::string_view resource, u32 bits, std::time_t now) {
  const auto is_allowed = [](char c) { return c > ' ' && c < 0x7f && c != ':'; };
  if (resource.empty() || resource.size() > longest_resource || !std::ranges::all_of(resource, is_allowed))
    throw Error("'{:.60}' cannot be a stamp's resource: use 1 to {} ASCII characters, with no colon or space",
                printable(resource), longest_resource);
  const std::string start = fmt::format("1:{}:{:%y%m%d}:{}::", bits, fmt::gmtime(now), ascii_lower(resource));
  constexpr size_t random_digits = 16;
  size_t length = start.size() + random_digits + 1 + 8;
  while (length % 64 < 2 || length % 64 > 55 || length - length % 64 < start.size() + random_digits + 1) ++length;
  return {literal(start), base64_digits(random_digits), literal(":"),
          base64_digits(length - start.size() - random_digits - 1)};
}

std::optional<Stamp> parse_stamp(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ':');
  if (fields.size() != 7 || fields[0] != "1" || !consists_of(fields[5], "+/=") || !consists_of(fields[6], "+/="))
    return std::nullopt;
  const std::optional<Big> bits = parse_big(fields[1]);
  const size_t digits = fields[2].size();
  if (!bits || *bits > 160 || !parse_big(fields[2]) || (digits != 6 && digits != 10 && digits != 12))
    return std::nullopt;
  return Stamp{u32(bits->get_ui()), ascii_lower(fields[3])};
}

Bytes parse_header(std::string_view hex) {
  std::string digits(trim_spaces(hex));
  std::erase_if(digits, [](char c) { return std::isspace(u8(c)) != 0; });
  if (digits.starts_with("0x")) digits.erase(0, 2);
  if (digits.size() != 2 * header_bytes)
    throw Error("a block header is {} hex digits, and this has {}", 2 * header_bytes, digits.size());
  const std::optional<Bytes> header = from_hex(digits);
  if (!header) throw Error("the block header is not hex");
  return *header;
}

hash::Expression header_hash() { return hash::Expression("sha256(raw(sha256(x)))"); }

Bytes header_target(std::string_view header) {
  const u32 compact = from_little_endian(header.substr(nonce_offset - 4, 4))[0];
  const Big target = (Big(compact & 0xffffff) << size_t(8) * (compact >> 24)) >> 24;
  if (target == 0 || (compact & 0x800000) != 0 || (target >> 256) != 0)
    throw Error("the header's target, {:08x}, is zero, negative or over 256 bits; are its integers little-endian?",
                compact);
  return from_hex(fmt::format("{:0>64}", target.get_str(16))).value_or("");
}

// Half a byte for each position, so that a grid can have 4,096 columns.
std::shared_ptr<keyspace::Space> nonce_space(Bytes header) {
  keyspace::Mask mask{std::move(header.replace(nonce_offset, 4, 4, '\0'))};
  for (size_t digit = 0; digit < 8; ++digit) {
    const auto choices = std::make_shared<Bytes>();
    for (unsigned value = 0; value < 16; ++value) *choices += char(value << digit % 2 * 4);
    mask.add(nonce_offset + digit / 2, 1, choices);
  }
  return std::make_shared<NonceSpace>(mask, "nonces of " + mask.base);
}

u32 nonce_of(std::string_view header) {
  if (header.size() != header_bytes) throw Error("a saved hit is no block header; start again with --fresh");
  return from_little_endian(header.substr(nonce_offset))[0];
}

}  // namespace quern::pow
