// Rainbow tables in RainbowCrack's format, as `quern table` makes and searches them. docs/tables.md has the terms.
#pragma once

#include "quern/find.h"

namespace quern::v1 {

struct TableInfo {
  std::filesystem::path path{};
  std::uint64_t chains = 0;
};

struct TableOutcome : Outcome {
  std::optional<TableInfo> table{};  // once it is whole
  double success = 0;                // the chance that it then holds any one text
};

// rtgen's arguments.
struct TableRequest {
  std::string charset{};  // its name
  std::uint64_t min_length = 1, max_length = 1, index = 0, chain_length = 0, chains = 0, part = 0;

  std::filesystem::path folder{};
  std::filesystem::path charsets{};  // a file of your own; by default charset.txt, in `folder` or the current one
  bool perfect = false;              // keep one chain for each end
  std::string devices{};             // as in a Search
  Events<TableOutcome> events{};
};

// It goes on from the draft in the folder, with or without checkpoints. Only RunOptions::fresh replaces a table.
TableOutcome make_table(const Hash& hash, const TableRequest& request, const RunOptions& options = {});

// What some tables will cost and give, all together.
struct TablePlan {
  struct Table {
    std::uint64_t index = 0, chain_length = 0, chains = 0;
  };
  std::vector<Table> tables{};
  double bytes = 0, seconds = 0;
  double success = 0;  // the chance that they hold any one text

  std::string describe() const;
};

// Of the request's own table or, given a chance of success, of tables that reach it. Those start at the request's
// index, and have its chain length unless that is 0.
TablePlan plan_tables(const Hash& hash, const TableRequest& request, std::optional<double> success = {},
                      const RunOptions& options = {});

// Tables that exist. A file's name says what its table is.
struct TableFiles {
  std::vector<std::filesystem::path> paths{};  // files, and folders of them
  std::optional<Hash> hash{};                  // for tables of a hash from source, or to choose among several hashes
  std::filesystem::path charsets{};            // as in a TableRequest
};

struct LookupRequest {
  TargetList targets{};
  TableFiles tables{};
  ResultFiles results{};
  std::string devices{};
  std::function<void(const Hit&)> on_hit{};
  Events<FindOutcome> events{};
};

FindOutcome find_in_tables(const LookupRequest& request, const RunOptions& options = {});

struct TableCheck : TableInfo {
  std::optional<std::string> problem{};
  bool is_perfect = false;
  std::uint64_t recomputed = 0;  // chains
};

// Reads each table whole, and computes some of its chains again: by default those of about a second.
void check_tables(const TableFiles& tables, const std::function<void(const TableCheck&)>& on_table,
                  std::optional<std::uint64_t> samples = {}, const RunOptions& options = {});

// In place; or into a new file, if a table is compact or loses chains by becoming perfect.
Ending sort_tables(const TableFiles& tables, const std::function<void(const TableInfo&)>& on_table,
                   bool perfect = false, const RunOptions& options = {});

}  // namespace quern::v1
