// Published and recomputed residues, from the shared data.
#pragma once

#include <map>

#include "base/text.h"
#include "support/harness.h"

namespace quern::test {

// The rows of a table, without its comments and its heading.
inline std::vector<std::vector<std::string>> mersenne_table(const std::string& name) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : lines_of(read_file(shared("data/mersenne/" + name)))) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (parse_big(fields.at(0))) rows.emplace_back(fields.begin(), fields.end());
  }
  return rows;
}

// By exponent, and then by iteration.
using InterimResidues = std::map<u64, std::map<u64, std::string>>;

inline InterimResidues interim_residues(std::initializer_list<const char*> tables) {
  InterimResidues all;
  for (const char* table : tables)
    for (const auto& row : mersenne_table(table)) all[std::stoull(row[0])][std::stoull(row[1])] = row[2];
  return all;
}

}  // namespace quern::test
