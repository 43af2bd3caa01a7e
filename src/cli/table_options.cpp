#include "cli/option_table.h"
#include "cli/values.h"

namespace quern::cli {

std::vector<Option> table_options() {
  return {
      {takes::table_make, "", "--dir", "DIR", "where the table goes (.)",
       [](Options& o, Value v) { o.table.folder = v; }},
      {takes::table_make | takes::table_sort, "", "--perfect", "", "keep one chain for each end",
       [](Options& o, Value) { o.table.perfect = true; }},
      {takes::table_make, "", "--success", "PERCENT",
       "after HASH CHARSET MIN MAX: only suggest tables that reach this chance",
       [](Options& o, Value v) { o.table.success = parse_share(v); }},
      {takes::table_make, "", "--dry-run", "", "only print the size, the time and the chance of success",
       [](Options& o, Value) { o.table.is_dry_run = true; }},
      {takes::table_check, "", "--sample", "N", "chains to compute again (those of about a second)",
       [](Options& o, Value v) { o.table.samples = parse_integer(v, 0, ~u64(0)); }},
      {takes::table, "", "--charsets", "FILE", "your own charsets (charset.txt, beside the table or here)",
       [](Options& o, Value v) { o.table.charsets = v; }},
  };
}

}  // namespace quern::cli
