// The values that options take. Each parser throws an Error that says what it expected.
#pragma once

#include <string_view>

#include <limits>

#include "base/types.h"
#include "quern/run.h"

namespace quern::cli {

std::string parse_count(std::string_view text);  // of any size
u64 parse_integer(std::string_view text, u64 minimum, u64 maximum);
template <class Integer>
auto integer_in(Integer minimum, Integer maximum = std::numeric_limits<Integer>::max()) {
  return [=](std::string_view text) { return Integer(parse_integer(text, minimum, maximum)); };
}
std::vector<u64> parse_numbers(std::string_view text, u64 maximum);  // from 1 on, with commas
double parse_amount(std::string_view text, double maximum);          // above 0
u64 parse_bound(std::string_view text);                              // 1000000, 1e6
double parse_seconds(std::string_view text);                         // 90, 1.5s, 50ms, 10m, 2h, 1d
double parse_share(std::string_view text);                           // 50%, as 0.5
double parse_celsius(std::string_view text);
u64 parse_bytes(std::string_view text);  // 512M, 8G
v1::Shard parse_shard(std::string_view text);

}  // namespace quern::cli
