// Options, each described once: for the parser, the help, the man page and shell completion.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace quern::cli {

using Value = const std::string&;  // as typed after an option
using Setter = std::function<void(Value)>;

struct Option {
  std::string short_name, name;
  std::string_view value_name, help;  // without help, it is not listed
  Setter set;
  bool is_common = false;      // the man page describes it once, for all commands
  std::string_view refusal{};  // of one that users might well expect: why it is an error here

  std::string usage() const;  // such as "-m, --hash HASH"
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);
Options common(Options options);
// Taken, for the sake of scripts, but not listed.
Options unlisted(Options options);
Options refused(Options options, std::string_view reason);

template <class Field>
Setter store(Field& field) {
  return [&field](Value value) { field = value; };
}
template <class Field, class Parse>
Setter store(Field& field, Parse parse) {
  return [&field, parse](Value value) { field = parse(value); };
}
template <class List>
Setter add_to(List& list) {
  return [&list](Value value) { list.emplace_back(value); };
}
Setter set(bool& flag, bool to = true);

// A command line, taken apart.
struct Arguments {
  std::vector<std::string> as_typed;            // with the command's name
  std::vector<std::vector<std::string>> given;  // each option's long name, and its value if it has one
  std::vector<std::string> operands;

  bool has(std::string_view name) const;
  std::string last_value(std::string_view name) const;
};

// An option's value follows it, or an equals sign; `--` ends the options. No setter is called.
Arguments split_arguments(const std::vector<std::string>& words, const Options& known);

}  // namespace quern::cli
