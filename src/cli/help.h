// What the tables of commands and options tell a user.
#pragma once

#include "cli/command.h"

namespace quern::cli {

constexpr std::string_view slogan = "grinds through huge searches on GPUs and CPUs";

// A name and what it means.
using Glossary = std::vector<std::pair<std::string, std::string>>;

Glossary pattern_glossary();
std::vector<Option> listed_options(const CommandEntry& command);
std::string usage_after_name(const CommandEntry& command);

std::string overview();
std::string help(const CommandEntry& command);

// `quern __complete WORD...`, by which a shell asks how the last of some words may go on.
int print_completions(const std::vector<std::string>& words);

}  // namespace quern::cli
