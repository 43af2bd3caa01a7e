// A table's parameters, which are stored only in its file's name.
#pragma once

#include <memory>

#include "rainbow/keyspace.h"

namespace quern::rainbow {

// Each index shifts the positions by this much.
constexpr u64 positions_an_index = 65536;
constexpr u64 highest_table_index = 32767, longest_chain = u64(1) << 24, max_chains = u64(1) << 56;

struct TableSpec {
  std::shared_ptr<const Keyspace> keyspace;
  u32 index = 0;
  u32 length = 0;  // counts the end, so a chain has one step less
  u64 chains = 0;
  std::string part;  // a number, except in the oldest files

  u32 steps() const { return length - 1; }
  u32 first_position() const { return u32(index * positions_an_index); }
  ChainSegment chain_from(u64 start) const { return {start, first_position(), steps()}; }
  // Equal for tables that have the same chain for each start.
  Bytes family() const;
  std::string file_name() const;
};

// What a file's name says, before any of it is looked up.
struct TableName {
  std::string hash, charset;
  u64 shortest, longest, index, length, chains;
  std::string part;
  bool is_compact;

  // Nothing if it is not the name of a table.
  static std::optional<TableName> parse(std::string_view file_name);
};

// Throws unless the numbers are within their limits.
TableSpec table_spec(std::shared_ptr<const Keyspace> keyspace, u64 index, u64 length, u64 chains, std::string part);

// What gives a meaning to the names in a file's name.
struct TableLexicon {
  std::optional<hash::Expression> own_hash{};  // from source
  std::optional<Path> charsets{};              // otherwise charset.txt, beside the table or in the current folder

  TableCharset charset(const std::string& name, const Path& folder) const;
  TableSpec spec_of(const Path& table) const;
};

}  // namespace quern::rainbow
