#include "targets/identify.h"

#include <algorithm>
#include <array>
#include <map>

#include <deque>
#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "hash/expression.h"
#include "targets/hash_parameters.h"
#include "targets/list_reader.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

constexpr size_t max_pairs = 200;
constexpr std::array foldings = {"x", "lower(x)", "upper(x)"};

struct Pair {
  std::vector<Big> readings;
  Bytes name;
  std::string spelling{};
};

std::vector<Big> readings_of(std::string_view number, bool only_decimal) {
  std::vector<Big> readings;
  const bool is_negative = number.starts_with('-');
  if (const auto decimal = parse_big(number.substr(is_negative ? 1 : 0)))
    readings.push_back(is_negative ? Big(-*decimal) : *decimal);
  const std::string digits = ascii_lower(number).substr(has_hex_prefix(number) ? 2 : 0);
  if (!only_decimal && is_all(digits, hex_digits)) readings.emplace_back(digits, 16);
  return readings;
}

size_t count_fitting(const hash::Expression& hash, const std::vector<Pair>& pairs) {
  const Big modulus = Big(1) << (8 * hash.digest_bytes());
  size_t fitting = 0, failing = 0;
  for (auto pair = pairs.begin(); pair != pairs.end() && 2 * failing <= pairs.size(); ++pair) {
    const Big digest(to_hex(hash.reference(pair->name)), 16);
    const auto is_it = [&](const Big& reading) { return digest == (reading < 0 ? Big(reading + modulus) : reading); };
    ++(std::ranges::any_of(pair->readings, is_it) ? fitting : failing);
  }
  return fitting;
}

bool fits_any_hash(std::string_view number, std::string_view name) {
  const std::vector<Pair> pair = {{readings_of(number, false), Bytes(name)}};
  for (const hash::Hash* hash : hash::built_in_hashes())
    for (const char* text : foldings)
      if (name.size() <= longest_name &&
          count_fitting(hash::Expression(fmt::format("{}({})", hash->name, text)), pair) != 0)
        return true;
  return false;
}

// Spread over the whole file, since lists are often sorted and their first names are alike.
std::vector<Pair> read_pairs(const Path& path, bool only_decimal, const Warn& warn, const hash::Expression* own) {
  const auto fits = [&](std::string_view number, std::string_view name) {
    return own == nullptr ? fits_any_hash(number, name)
                          : count_fitting(*own, {{readings_of(number, false), Bytes(name)}}) != 0;
  };
  std::vector<Pair> pairs;
  size_t seen = 0, stride = 1;
  for_each_row(path, {.holds = Holds::pairs, .fits = fits}, warn, [&](const Row& row) {
    if (row.target.empty()) return;
    Pair pair{readings_of(row.target, only_decimal), Bytes(row.name), std::string(row.target)};
    if (rounded_length(row.target) != 0)
      throw BadLine("a spreadsheet has rounded a digest to {:.40}", printable(row.target));
    if (pair.readings.empty()) throw BadLine("'{:.40}' is not a number", printable(row.target));
    if (pair.name.empty() || seen++ % stride != 0) return;
    pairs.push_back(std::move(pair));
    if (pairs.size() < max_pairs) return;
    for (size_t i = 1; i < max_pairs / 2; ++i) pairs[i] = std::move(pairs[2 * i]);
    pairs.resize(max_pairs / 2);
    stride *= 2;
  });
  if (pairs.empty()) throw Error("{} has no pairs; a line should be like 0x846bc2dc,quern_mill", name_of(path));
  return pairs;
}

class Fitter {
 public:
  explicit Fitter(std::vector<Pair> pairs) : pairs_(std::move(pairs)) {}

  // A folding or a variant is named only if it explains more than the plain hash does.
  void consider(const std::string& family, const hash::Expression& hash) {
    size_t& best = best_by_family_.try_emplace(family, (pairs_.size() - 1) / 2).first->second;
    if (const size_t fitting = count_fitting(hash, pairs_); fitting > best)
      fits_.push_back({hash.name(), best = fitting});
  }

  void consider_built_in() {
    for (const hash::Hash* hash : hash::built_in_hashes())
      for (const char* text : foldings)
        consider(family_of(*hash), hash::Expression(fmt::format("{}({})", hash->name, text)));
    if (fits_.empty()) consider_slices();
    // A pair or two could be given any start.
    for (size_t reading = 0; reading < 2 && fits_.empty() && pairs_.size() > 2; ++reading)
      for (size_t folding = 0; folding < foldings.size(); ++folding) consider_parameters(reading, folding);
  }

  Identified result() {
    std::ranges::stable_sort(fits_, std::greater(), &Fit::pairs);
    if (!fits_.empty() && fits_[0].pairs == pairs_.size())
      std::erase_if(fits_, [&](const Fit& fit) { return fit.pairs != pairs_.size(); });
    return {pairs_.size(), fits_};
  }

 private:
  static std::string family_of(const hash::Hash& hash) {
    const bool is_variant = hash.name.ends_with("-signed") || hash.name.ends_with("-cod");
    return hash.name.substr(0, is_variant ? hash.name.rfind('-') : std::string::npos);
  }

  // Where a digest's bytes have one of the first numbers in them.
  void consider_slices() {
    for (const hash::Hash* hash : hash::built_in_hashes()) {
      for (const char* text : foldings) {
        const hash::Expression whole(fmt::format("{}({})", hash->name, text));
        for (size_t i = 0; i < std::min<size_t>(pairs_.size(), 4); ++i) {
          const Bytes digest = whole.reference(pairs_[i].name);
          for (const Big& reading : pairs_[i].readings) {
            const std::string digits =
                Big(reading < 0 ? reading + (Big(1) << (reading < -(Big(1) << 31) ? 64 : 32)) : reading).get_str(16);
            const Bytes part = from_hex((digits.size() % 2 != 0 ? "0" : "") + digits).value_or("");
            if (const size_t at = digest.find(part); at != Bytes::npos && part.size() * pairs_.size() >= 4)
              consider(family_of(*hash),
                       hash::Expression(fmt::format("{}({})[{}:{}]", hash->name, text, at, at + part.size())));
          }
        }
      }
    }
  }

  // With the first of each pair's readings, or the last.
  void consider_parameters(size_t reading, size_t folding) {
    std::deque<Bytes> texts;
    std::vector<KnownPair> known;
    for (const Pair& pair : pairs_) {
      const Big& number = reading == 0 ? pair.readings.back() : pair.readings[0];
      if ((number >> 64) > 0) return;
      Bytes& text = texts.emplace_back(folding == 0 ? pair.name : ascii_lower(pair.name));
      if (folding == 2)
        std::ranges::transform(text, text.begin(), [](char c) { return u8(c - 'a') < 26 ? char(c - 32) : c; });
      known.push_back(
          {number >= 0 ? number.get_ui() : u64(number.get_si()) & (number.fits_sint_p() ? ~0u : ~u64(0)), text});
    }
    for (const hash::Hash* hash : hash::built_in_hashes()) {
      if (!hash->is_seeded && !hash->default_start) continue;
      const Bytes text = hash->reads_utf16 ? to_utf16le(known[0].text) : Bytes(known[0].text);
      for (const u64 start : starts_for(*hash, {known[0].digest, text}))
        consider(family_of(*hash), hash::Expression(fmt::format("{}({}, {})", hash->name, foldings[folding], start)));
    }
    for (const std::string& arguments : crcs_for(known))
      consider("crc", hash::Expression(fmt::format("crc({}, {})", foldings[folding], arguments)));
  }

  std::vector<Pair> pairs_;
  std::vector<Fit> fits_;
  std::map<std::string, size_t> best_by_family_;
};

}  // namespace

Identified identify(const Path& path, bool only_decimal, const Warn& warn, const hash::Expression* own) {
  const std::vector<Pair> pairs = read_pairs(path, only_decimal, warn, own);
  if (own == nullptr) {
    Fitter fitter(pairs);
    fitter.consider_built_in();
    return fitter.result();
  }
  Identified checked{pairs.size(), {{own->name(), 0}}};
  for (const Pair& pair : pairs) {
    const size_t fits = count_fitting(*own, {pair});
    if (fits == 0 && checked.first_miss.empty())
      checked.first_miss = fmt::format("{:.200} gives {}, and not {}", printable(pair.name),
                                       to_hex(own->reference(pair.name)), pair.spelling);
    checked.fits[0].pairs += fits;
  }
  return checked;
}

}  // namespace quern::targets
