#include "cli/values.h"

#include <charconv>
#include <limits>
#include <map>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"

namespace quern::cli {
namespace {

// A number and then one of the units, in either case. Anything else gives NaN, which is in no range.
double quantity(std::string_view text, const std::map<std::string, double>& units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(ascii_lower(trim_spaces(text.substr(size_t(end - text.data())))));
  return error == std::errc() && unit != units.end() ? number * unit->second : std::numeric_limits<double>::quiet_NaN();
}

double in_range(double value, double minimum, double maximum, std::string_view expected) {
  if (value >= minimum && value <= maximum) return value;
  throw Error("expected {}", expected);
}

}  // namespace

std::string parse_count(std::string_view text) {
  const auto count = parse_big(text);
  if (!count) throw Error("expected a whole number, in digits alone");
  return count->get_str();
}

u64 parse_integer(std::string_view text, u64 minimum, u64 maximum) {
  const auto number = parse_big(text);
  if (!number || *number < minimum || *number > maximum)
    throw Error("expected a whole number from {} to {}", minimum, maximum);
  return number->get_ui();
}

std::vector<u64> parse_numbers(std::string_view text, u64 maximum) {
  std::vector<u64> numbers;
  for (const std::string_view field : split(text, ',')) numbers.push_back(parse_integer(field, 1, maximum));
  return numbers;
}

double parse_amount(std::string_view text, double maximum) {
  return in_range(quantity(text, {{"", 1}}), 1e-300, maximum, fmt::format("a number above 0 and up to {}", maximum));
}

u64 parse_bound(std::string_view text) {
  return text.find_first_of("eE") == std::string::npos ? parse_integer(text, 0, ~u64(0))
                                                       : u64(parse_amount(text, 1e18));
}

double parse_seconds(std::string_view text) {
  return in_range(quantity(text, {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}), 1e-3, 1e12,
                  "a time of at least 1ms, such as 50ms, 90s, 10m, 2h or 1d");
}

double parse_share(std::string_view text) {
  return in_range(quantity(text, {{"", 1}, {"%", 1}}), 1, 100, "a percentage from 1% to 100%") / 100;
}

double parse_celsius(std::string_view text) {
  return in_range(quantity(text, {{"", 1}, {"c", 1}}), 1, 150, "degrees Celsius, from 1 to 150");
}

u64 parse_bytes(std::string_view text) {
  std::map<std::string, double> units = {{"", 1}};
  for (double size = 1; const std::string prefix : {"k", "m", "g", "t"})
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = size *= 1024;
  return u64(in_range(quantity(text, units), 64 << 20, 1e18, "a size of at least 64M, such as 512M or 8G"));
}

v1::Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  const auto index = parse_big(parts.front()), count = parse_big(parts.back());
  if (parts.size() != 2 || !index || !count || *index >= *count || !count->fits_ulong_p())
    throw Error("expected I/N, with I from 0 to N-1");
  return {index->get_ui(), count->get_ui()};
}

}  // namespace quern::cli
