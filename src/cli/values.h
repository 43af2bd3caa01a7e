// The values that options take. Each parser throws an Error that says what it expected.
#pragma once

#include <string_view>

#include "runner/shard.h"

namespace quern::cli {

Big parse_count(std::string_view text);
u64 parse_integer(std::string_view text, u64 minimum, u64 maximum);
double parse_seconds(std::string_view text);  // 90, 1.5s, 50ms, 10m, 2h, 1d
double parse_share(std::string_view text);    // 50%, as 0.5
double parse_celsius(std::string_view text);
u64 parse_bytes(std::string_view text);  // 512M, 8G
runner::Shard parse_shard(std::string_view text);

}  // namespace quern::cli
