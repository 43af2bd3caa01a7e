#pragma once

#include "input.h"
#include "schemes/catalog.h"
#include "targets/identify.h"
#include "targets/problem.h"

namespace quern::fuzz {

// A hash, or "identify"; the initials of options; a list of targets or names, perhaps as a spreadsheet saves it.
inline void lists(Input input) {
  const std::string hash = input.line(), options = input.line();
  const auto has = [&](char initial) { return options.find(initial) != options.npos; };
  const Path file = input.write("list", input.rest);
  const Warn warn = [](const std::string& text) { require(text.find('\033') == text.npos, "a warning has an escape"); };
  if (hash == "identify") return void(quern::targets::identify(file, has('d'), warn));

  const quern::targets::Problem problem =
      quern::targets::read_problem({.hash = schemes::expression_named(hash),
                                    .syntax = {has('u'), has('h'), has('d'), "", has('p') ? ';' : ':'},
                                    .files = {file},
                                    .known = std::vector(has('k') ? 1 : 0, file),
                                    .has_names = has('n')},
                                   warn);
  std::vector<std::string> lines, visited;
  std::vector<bool> is_held(problem.targets->size());
  for_each_line_of(file, [&](std::string_view line, size_t) { lines.emplace_back(line); });
  if (why_not_rewritable(file) || problem.has_system_files) return;
  remove_targets(file, problem, [&](u32 target) { return is_held[target] = true, false; });
  for_each_line_of(file, [&](std::string_view line, size_t) { visited.emplace_back(line); });
  require(visited == lines, "a line is lost or changed");
  const bool has_returns =
      std::ranges::any_of(lines, [](const std::string& line) { return line.find('\r') != line.npos; });
  require(has_returns || std::ranges::count(is_held, false) == 0, "no line holds a target");
}

}  // namespace quern::fuzz
