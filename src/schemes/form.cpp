#include "schemes/form.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace quern::schemes {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                           bcrypt64_digits = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

struct Field {
  std::string_view name, codec;
  size_t width;
  std::string_view after;  // the text up to the next field
};

std::string_view prefix_of(const Form& form) {
  return std::string_view(form.pattern).substr(0, form.pattern.find('<'));
}

std::vector<Field> fields_of(const Form& form) {
  std::vector<Field> fields;
  for (const std::string_view part : split(std::string_view(form.pattern).substr(prefix_of(form).size() + 1), '<')) {
    std::vector<std::string_view> words = split(part.substr(0, part.find('>')), ' ');
    words.resize(3);
    fields.push_back({words[0], words[1].empty() ? "text" : words[1],
                      words[2].empty() ? 0 : std::stoul(std::string(words[2])), part.substr(part.find('>') + 1)});
  }
  return fields;
}

// How much of a text the prefix takes, or npos.
size_t prefix_length(const Form& form, std::string_view text) {
  const std::string_view prefix = prefix_of(form);
  if (prefix.starts_with('$')) return text.starts_with(prefix) ? prefix.size() : npos;
  size_t at = 0;
  for (const char wanted : prefix) {
    if (wanted == '-' || wanted == '_') continue;
    while (at != 0 && at < text.size() && (text[at] == '-' || text[at] == '_')) ++at;
    if (at == text.size() || std::tolower(u8(text[at++])) != std::tolower(wanted)) return npos;
  }
  return at;
}

std::string translated(std::string_view text, std::string_view from, std::string_view to, char otherwise) {
  std::string all(text);
  for (char& digit : all)
    if (const size_t at = from.find(digit); at != npos || otherwise != '\0') digit = at != npos ? to[at] : otherwise;
  return all;
}

std::string unpadded_base64(std::string_view bytes) {
  return to_base64(bytes).substr(0, divide_up<size_t>(4 * bytes.size(), 3));
}

std::optional<Bytes> decode(std::string_view text, std::string_view codec) {
  if (codec == "text") return printable(text) == text ? std::optional(Bytes(text)) : std::nullopt;
  if (codec == "hex" || codec == "HEX") return from_hex(text);
  if (codec == "crypt64") return from_crypt64(text);
  if (codec == "bcrypt64") return from_base64(translated(text, bcrypt64_digits, base64_digits, '?'));
  return from_base64(codec == "ab64" ? translated(text, ".", "+", '\0') : text);
}

std::string encode(std::string_view bytes, std::string_view codec) {
  if (codec == "text") return std::string(bytes);
  if (codec == "hex" || codec == "HEX")
    return translated(to_hex(bytes), codec == "HEX" ? "abcdef" : "", "ABCDEF", '\0');
  if (codec == "base64") return to_base64(bytes);
  if (codec == "bcrypt64") return to_bcrypt64(bytes);
  if (codec != "crypt64") return translated(unpadded_base64(bytes), codec == "ab64" ? "+" : "", ".", '\0');
  std::string digits;
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += 6)
    digits += crypt64_digits[from_little_endian(bytes.substr(bit / 8, 2))[0] >> bit % 8 & 63];
  return digits;
}

std::optional<u32> read_number(std::string_view text, std::string_view codec) {
  if (codec == "char") return u8(text[0]);
  u32 number = 0;
  if (codec == "crypt64") {
    if (text.find_first_not_of(crypt64_digits) != npos) return std::nullopt;
    for (size_t i = 0; i < text.size(); ++i) number |= u32(crypt64_digits.find(text[i])) << 6 * i;
    return number;
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (codec != "power") return number;
  return std::has_single_bit(number) ? std::optional(u32(std::countr_zero(number))) : std::nullopt;
}

std::string write_number(u32 number, const Field& field) {
  if (field.codec == "char") return {char(number)};
  if (field.codec == "crypt64") return encode(to_little_endian({number}), field.codec).substr(0, field.width);
  return fmt::format("{:0>{}}", field.codec == "power" ? u64(1) << number : number, std::max<size_t>(field.width, 1));
}

std::optional<size_t> cost_named(const Scheme& scheme, std::string_view name) {
  const auto at = std::ranges::find(scheme.cost_names, name);
  return at != scheme.cost_names.end() ? std::optional(size_t(at - scheme.cost_names.begin())) : std::nullopt;
}

bool read_field(const Field& field, std::string_view text, Stored& stored) {
  const Scheme& scheme = *stored.salt.scheme;
  if (const auto cost = cost_named(scheme, field.name)) {
    const std::optional<u32> number = read_number(text, field.codec);
    stored.salt.costs[*cost] = number.value_or(0);
    return number.has_value();
  }
  const std::optional<Bytes> bytes = decode(text, field.codec);
  if (!bytes) return false;
  const size_t cut = field.name == "salt"     ? 0
                     : field.name == "digest" ? bytes->size()
                                              : std::min(scheme.key_bytes, bytes->size());
  if (field.name != "digest") stored.salt.bytes = bytes->substr(cut);
  if (field.name == "salt") return true;
  if (!scheme.has_any_key_bytes && cut != scheme.key_bytes) return false;
  stored.digest = bytes->substr(0, cut);
  stored.salt.key_bytes = u32(cut);
  for (size_t i = 0; i < scheme.digest_order.size(); ++i) stored.digest[scheme.digest_order[i]] = (*bytes)[i];
  return cut != 0;
}

}  // namespace

// Bits beyond the last byte must be zero, or the same bytes would have several spellings.
std::optional<Bytes> from_crypt64(std::string_view digits) {
  if (digits.size() % 4 == 1 || digits.find_first_not_of(crypt64_digits) != npos) return std::nullopt;
  Bytes bytes;
  size_t held = 0, bits = 0;
  for (const char digit : digits) {
    held |= crypt64_digits.find(digit) << bits;
    if ((bits += 6) < 8) continue;
    bytes += char(held);
    std::tie(held, bits) = std::pair(held >> 8, bits - 8);
  }
  return held == 0 ? std::optional(bytes) : std::nullopt;
}

std::string to_bcrypt64(std::string_view bytes) {
  return translated(unpadded_base64(bytes), base64_digits, bcrypt64_digits, '?');
}

bool starts_like(const Form& form, std::string_view text) { return prefix_length(form, text) != npos; }

std::optional<Stored> read_form(const Scheme& scheme, const Form& form, std::string_view text, bool is_setting) {
  if (!starts_like(form, text)) return std::nullopt;
  text.remove_prefix(prefix_length(form, text));
  Stored stored{{{}, &scheme, form.costs.value_or(scheme.usual), u32(scheme.key_bytes)}, {}};
  for (const Field& field : fields_of(form)) {
    const size_t length = field.width != 0      ? field.width
                          : field.after.empty() ? text.size()
                                                : std::min(text.find(field.after), text.size());
    if (length > text.size() || !read_field(field, text.substr(0, length), stored)) return std::nullopt;
    text.remove_prefix(length);
    if (is_setting && field.name == "salt" && (text.empty() || text == field.after)) return stored;
    if (!text.starts_with(field.after)) return std::nullopt;
    text.remove_prefix(field.after.size());
  }
  return text.empty() ? std::optional(stored) : std::nullopt;
}

std::string write_form(const Form& form, const Stored& stored) {
  const Scheme& scheme = *stored.salt.scheme;
  Bytes digest = stored.digest;
  for (size_t i = 0; i < scheme.digest_order.size(); ++i) digest[i] = stored.digest[scheme.digest_order[i]];
  std::string text(prefix_of(form));
  for (const Field& field : fields_of(form)) {
    const auto cost = cost_named(scheme, field.name);
    text += cost ? write_number(stored.salt.costs[*cost], field)
                 : encode((field.name != "salt" ? digest : "") + (field.name != "digest" ? stored.salt.bytes : ""),
                          field.codec);
    text += field.after;
  }
  return text;
}

const Form& form_for(const Salt& salt) {
  const Scheme& scheme = *salt.scheme;
  const auto says_them = [&](const Form& form) {
    Costs said = form.costs.value_or(scheme.usual);
    for (const Field& field : fields_of(form))
      if (const auto cost = cost_named(scheme, field.name)) said[*cost] = salt.costs[*cost];
    return said == salt.costs;
  };
  const auto found = std::ranges::find_if(scheme.forms, says_them);
  return found != scheme.forms.end() ? *found : scheme.forms.front();
}

}  // namespace quern::schemes
