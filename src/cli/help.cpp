#include "cli/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace quern::cli {
namespace {

std::string section(std::string_view title, const Glossary& rows, size_t width) {
  std::string text = rows.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const auto& [name, meaning] : rows) text += fmt::format("  {:<{}} {}\n", name, width, meaning);
  return text;
}

std::string commands_section(std::string_view title, const std::vector<const CommandEntry*>& commands) {
  Glossary rows;
  for (const CommandEntry* command : commands) rows.emplace_back(command->name, command->summary);
  return section(title, rows, 13);
}

std::string example_section(std::string_view example) {
  return fmt::format("\nExample:\n  {}", fmt::join(split(example, '\n'), "\n  "));
}

}  // namespace

Glossary pattern_glossary() {
  return {{"?l ?u ?d ?h ?H", "a-z; A-Z; 0-9; 0-9a-f; 0-9A-F"},
          {"?s ?a ?b", "the space and punctuation; ?l?u?d?s; any byte"},
          {"?1 to ?8", "the set given with -1 to -8"},
          {"?w", "a word of --words"},
          {"?{N} ?{MIN,MAX}", "the element before it, that many times"},
          {"??", "a question mark; any other character is itself"}};
}

std::vector<Option> listed_options(const CommandEntry& command) {
  std::vector<Option> options = command.options();
  std::erase_if(options, [](const Option& option) { return option.help.empty(); });
  return options;
}

std::string usage_after_name(const CommandEntry& command) {
  if (command.make == nullptr) return fmt::format("{} ...", command.operands);
  return std::string(trim_spaces(fmt::format("[OPTIONS] {}", command.operands)));
}

std::string overview() {
  std::vector<const CommandEntry*> commands;
  for (const CommandEntry* command : all_commands())
    if (command->make != nullptr) commands.push_back(command);
  return fmt::format(
      "quern {}.\n\nUsage: quern COMMAND [OPTIONS] ...\n"
      "       quern COMMAND --help    its options, and an example\n"
      "       quern --version\n{}{}",
      slogan, commands_section("Commands", commands), example_section(commands[0]->example));
}

std::string help(const CommandEntry& command) {
  Glossary options;
  for (const Option& option : listed_options(command)) options.emplace_back(option.usage(), option.help);
  const bool has_patterns = std::ranges::count(command.options(), "--hex-charset", &Option::name) != 0;
  return fmt::format(
      "{}\n\nUsage: quern {} {}\n{}{}{}{}", command.summary, command.name, usage_after_name(command),
      commands_section("Actions, each with its own --help", command.actions()), section("Options", options, 26),
      section("In a pattern, which a shell needs in quotes", has_patterns ? pattern_glossary() : Glossary(), 26),
      example_section(command.example));
}

}  // namespace quern::cli
