#include "targets/identify.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "hash/expression.h"
#include "hash/source_hash.h"
#include "targets/list_reader.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

constexpr size_t max_pairs = 200;
constexpr std::array foldings = {"{}", "{}(lower(x))", "{}(upper(x))"};

struct Pair {
  std::vector<Big> readings;
  Bytes name;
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
  for (const auto list : {hash::all_hashes, hash::name_hashes})
    for (const hash::Hash& hash : list())
      for (const char* form : foldings)
        if (name.size() <= longest_name &&
            count_fitting(hash::Expression(fmt::format(fmt::runtime(form), hash.name)), pair) != 0)
          return true;
  return false;
}

// Spread over the whole file, since lists are often sorted and their first names are alike.
std::vector<Pair> read_pairs(const Path& path, bool only_decimal, const Warn& warn) {
  std::vector<Pair> pairs;
  size_t seen = 0, stride = 1;
  for_each_row(path, {.holds = Holds::pairs, .fits = fits_any_hash}, warn, [&](const Row& row) {
    if (row.target.empty()) return;
    Pair pair{readings_of(row.target, only_decimal), Bytes(row.name)};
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

}  // namespace

Identified identify(const Path& path, bool only_decimal, const Warn& warn) {
  const std::vector<Pair> pairs = read_pairs(path, only_decimal, warn);
  std::vector<Fit> fits;
  std::map<std::string, size_t> best_by_family;
  for (const auto list : {hash::all_hashes, hash::name_hashes}) {
    for (const hash::Hash& hash : list()) {
      // A folding or a variant is named only if it explains more than the plain hash does.
      const bool is_variant = hash.name.ends_with("-signed") || hash.name.ends_with("-cod");
      const std::string family = hash.name.substr(0, is_variant ? hash.name.rfind('-') : std::string::npos);
      size_t& best = best_by_family.try_emplace(family, (pairs.size() - 1) / 2).first->second;
      for (const char* form : foldings) {
        const hash::Expression expression(fmt::format(fmt::runtime(form), hash.name));
        const size_t fitting = count_fitting(expression, pairs);
        if (fitting > best) fits.push_back({expression.name(), best = fitting});
      }
    }
  }
  std::ranges::stable_sort(fits, std::greater(), &Fit::pairs);
  if (!fits.empty() && fits[0].pairs == pairs.size())
    std::erase_if(fits, [&](const Fit& fit) { return fit.pairs != pairs.size(); });
  return {pairs.size(), fits};
}

}  // namespace quern::targets
