#include "cli/options.h"

#include <algorithm>

#include "base/lines.h"
#include "base/text.h"
#include "cli/option_table.h"
#include "hash/source_hash.h"

namespace quern::cli {
namespace {

// "--name=value" and "-nvalue" hold their own value.
std::pair<std::string, std::optional<std::string>> split_option(const std::string& argument) {
  const bool is_long = argument.starts_with("--");
  const size_t end = is_long ? argument.find('=') : 2;
  if (end >= argument.size()) return {argument, std::nullopt};
  return {argument.substr(0, end), argument.substr(is_long ? end + 1 : end)};
}

}  // namespace

Options parse_options(std::vector<std::string> arguments, unsigned groups) {
  const std::vector<Option> known = options_in(groups);
  Options options;
  options.as_typed = arguments;
  bool options_ended = false;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    // Or it would be taken for one of the sets -1 to -8.
    const bool is_negative_target = options.operands.empty() && argument.size() > 2 && parse_big(argument.substr(1)) &&
                                    std::ranges::count(arguments, "--decimal") != 0;
    if (options_ended || argument.size() < 2 || argument[0] != '-' || is_negative_target) {
      options.operands.push_back(argument);
      continue;
    }
    if (argument == "--") {
      options_ended = true;
      continue;
    }
    std::string name;
    std::optional<std::string> value;
    std::tie(name, value) = split_option(argument);
    const auto option =
        std::ranges::find_if(known, [&](const Option& one) { return name == one.name || name == one.short_name; });
    if (option == known.end() && (groups & takes::finding) != 0 && is_only_in_hashcat(name))
      throw Error("{} is a hashcat flag that quern does not support; leave it out, or see `quern find --help`",
                  printable(name));
    if (option == known.end())
      throw Error("{0} has no option {1}; see `quern {0} --help`, or put -- before text that starts with a hyphen",
                  arguments[0], printable(name));
    options.has_attack_options |= option->groups == takes::attack;
    if (option->value_name.empty() && value && name == option->short_name) {  // as in -Ow3
      arguments[i--] = "-" + *value;
      value.reset();
    }
    if (option->value_name.empty() && value) throw Error("{} takes no value", name);
    if (!option->value_name.empty() && !value) {
      if (++i == arguments.size()) throw Error("{} needs a value: {} {}", name, name, option->value_name);
      value = arguments[i];
    }
    options.given.push_back({option->name});
    if (value) options.given.back().push_back(*value);
    try {
      option->set(options, value.value_or(""));
    } catch (const Error& error) {
      throw Error("{} {:.100}: {}", name, printable(value.value_or("")), error.what());
    }
  }
  return options;
}

std::optional<hash::Expression> hash_of(const Options& options) {
  if (options.hash && options.hash_source) throw Error("give either -m or --hash-source");
  if (options.hash_source)
    return hash::Expression(hash::hash_from_source(name_of(*options.hash_source), read_text(*options.hash_source)));
  return options.hash ? std::optional(hash::Expression(*options.hash)) : std::nullopt;
}

hash::Expression unsalted_hash_of(const Options& options, const hash::Expression& fallback) {
  hash::Expression hash = hash_of(options).value_or(fallback);
  if (hash.needs_salt())
    throw Error("{} has no salt for {}; put one into the hash, as in md5(x + \"pepper\")", options.as_typed[0],
                hash.name());
  return hash;
}

Options with_fixed_start(Options options) {
  if (options.range.skip != 0 || options.range.limit) options.run.seed = options.run.seed.value_or(0);
  return options;
}

}  // namespace quern::cli
