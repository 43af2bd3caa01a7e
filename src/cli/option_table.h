#pragma once

#include <functional>

#include "cli/options.h"

namespace quern::cli {

struct Option {
  unsigned group;  // 0 for every command
  std::string short_name, name;
  std::string_view value_name, help;  // without help, it is not listed
  std::function<void(Options&, const std::string& value)> set;
};

// Those that are there for the sake of hashcat's command lines.
std::vector<Option> hashcat_options();

std::vector<Option> table_options();
std::vector<Option> prime_options();

// Whether hashcat has this flag and quern does not.
bool is_only_in_hashcat(std::string_view name);

}  // namespace quern::cli
