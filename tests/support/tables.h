// What the tests of tables share.
#pragma once

#include <cstring>

#include "rainbow/table_file.h"
#include "support/harness.h"

namespace quern::test {

using namespace rainbow;

inline std::vector<Chain> chains_in(const Path& table) {
  const Bytes bytes = read_file(table);
  std::vector<Chain> chains(bytes.size() / sizeof(Chain));
  std::memcpy(chains.data(), bytes.data(), bytes.size());
  return chains;
}

inline Bytes bytes_of_chains(const std::vector<Chain>& chains) {
  return {reinterpret_cast<const char*>(chains.data()), chains.size() * sizeof(Chain)};
}

inline std::shared_ptr<const TableFile> table_at(const Path& path) {
  return std::make_shared<TableFile>(path, TableLexicon().spec_of(path));
}

}  // namespace quern::test
