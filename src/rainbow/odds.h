// How much tables cover, by Oechslin's formula (2003), and parameters that cover enough.
#pragma once

#include <optional>
#include <vector>

#include "rainbow/table_name.h"

namespace quern::rainbow {

struct TableOdds {
  double success;        // the chance that the table holds a given text
  double distinct_ends;  // the chains that a perfect table keeps
};

TableOdds odds_of(const TableSpec& spec, bool perfect);

// For a table that is known to have one chain for each end.
double success_of_perfect(const TableSpec& spec);

// Tables from `first_index` on that together hold a text with this chance. Without a length, one is chosen.
std::vector<TableSpec> suggest_tables(const std::shared_ptr<const Keyspace>& keyspace, double success, bool perfect,
                                      u64 first_index, std::optional<u64> length);

}  // namespace quern::rainbow
