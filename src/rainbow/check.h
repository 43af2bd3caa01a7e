// Checks a table on the host, with no kernel.
#pragma once

#include "rainbow/table_file.h"

namespace quern::rainbow {

struct TableVerdict {
  std::optional<std::string> problem{};
  bool is_perfect = true;
  u64 recomputed = 0;
};

// Reads all of it for its order, and computes some chains again. By default, those of about a second.
TableVerdict check_table(const TableFile& table, std::optional<u64> samples, u64 seed);

// What is wrong with one chain, if anything is.
std::optional<std::string> check_chain(const TableFile& table, u64 number);

}  // namespace quern::rainbow
