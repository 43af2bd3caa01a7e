#include "cli/option.h"

#include <algorithm>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/hashcat_options.h"

namespace quern::cli {
namespace {

// "--name=value" and "-nvalue" hold their own value.
std::pair<std::string, std::optional<std::string>> split_option(const std::string& argument) {
  const bool is_long = argument.starts_with("--");
  const size_t end = is_long ? argument.find('=') : 2;
  if (end >= argument.size()) return {argument, std::nullopt};
  return {argument.substr(0, end), argument.substr(is_long ? end + 1 : end)};
}

const Option& option_named(const std::string& name, const Options& known, const std::string& command) {
  const auto option =
      std::ranges::find_if(known, [&](const Option& one) { return name == one.name || name == one.short_name; });
  if (option != known.end()) return *option;
  if (command == "find" && is_only_in_hashcat(name))
    throw Error("{} is a hashcat flag that quern does not support; leave it out, or see `quern find --help`",
                printable(name));
  throw Error("{0} has no option {1}; see `quern {0} --help`, or put -- before text that starts with a hyphen", command,
              printable(name));
}

}  // namespace

std::string Option::usage() const {
  return short_name + (short_name.empty() ? "" : ", ") + name + (value_name.empty() ? "" : " ") +
         std::string(value_name);
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Options common(Options options) {
  for (Option& option : options) option.is_common = true;
  return options;
}

Options unlisted(Options options) {
  for (Option& option : options) option.help = "";
  return options;
}

Options refused(Options options, std::string_view reason) {
  for (Option& option : options) option.refusal = reason;
  return unlisted(std::move(options));
}

Setter set(bool& flag, bool to) {
  return [&flag, to](Value) { flag = to; };
}

bool Arguments::has(std::string_view name) const {
  return std::ranges::any_of(given, [&](const auto& option) { return option[0] == name; });
}

std::string Arguments::last_value(std::string_view name) const {
  std::string value;
  for (const std::vector<std::string>& option : given)
    if (option[0] == name) value = option.back();
  return value;
}

Arguments split_arguments(const std::vector<std::string>& words, const Options& known) {
  Arguments split{words, {}, {}};
  std::vector<std::string> rest = words;
  bool options_ended = false;
  for (size_t i = 1; i < rest.size(); ++i) {
    const std::string& word = rest[i];
    // Or it would be taken for one of the sets -1 to -8.
    const bool is_negative_target = split.operands.empty() && word.size() > 2 && parse_big(word.substr(1)) &&
                                    std::ranges::count(words, "--decimal") != 0;
    if (options_ended || word.size() < 2 || word[0] != '-' || is_negative_target) {
      split.operands.push_back(word);
      continue;
    }
    if ((options_ended = word == "--")) continue;
    auto [name, value] = split_option(word);
    const Option& option = option_named(name, known, words[0]);
    if (option.value_name.empty() && value && name == option.short_name) {  // as in -Ow3
      rest[i--] = "-" + *value;
      value.reset();
    }
    if (option.value_name.empty() && value) throw Error("{} takes no value", name);
    if (!option.value_name.empty() && !value) {
      if (++i == rest.size()) throw Error("{} needs a value: {} {}", name, name, option.value_name);
      value = rest[i];
    }
    split.given.push_back({option.name});
    if (value) split.given.back().push_back(*value);
  }
  return split;
}

}  // namespace quern::cli
