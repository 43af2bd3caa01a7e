#pragma once

#include <functional>

#include "cli/options.h"

namespace quern::cli {

using Value = const std::string&;  // as typed after an option

struct Option {
  unsigned groups;  // it belongs to each of these; with none, to every command
  std::string short_name, name;
  std::string_view value_name, help;  // without help, it is not listed
  std::function<void(Options&, Value)> set;

  std::string usage() const;  // such as "-m, --hash HASH"
};

std::vector<Option> options_in(unsigned groups);

// Those that are there for the sake of hashcat's command lines.
std::vector<Option> hashcat_options();

std::vector<Option> table_options();
std::vector<Option> prime_options();

// Whether hashcat has this flag and quern does not.
bool is_only_in_hashcat(std::string_view name);

}  // namespace quern::cli
