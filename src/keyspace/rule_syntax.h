// hashcat's rule language, and its translation for rule_machine.h.
#pragma once

#include <array>
#include <vector>

#include "base/unpacker.h"

namespace quern::keyspace {

constexpr size_t max_rule_functions = 31;
// The position p: where / or % last found its character.
constexpr u32 found_position = 255;

// One function with its arguments.
struct RuleStep {
  char name = ':';
  bool has_class = false;  // x is then the letter of the class
  std::array<u32, 3> positions{};
  Bytes x{}, y{};  // each a byte, a UTF-8 character or empty
};

// Only a rule for the host may reject words or use the memory.
std::vector<RuleStep> parse_steps(std::string_view text, bool is_for_host, Edition edition);
bool is_only_for_host(char name);

// Checkpoints depend on this code. For a step that only the host can take, it serves for nothing else.
Words machine_code(const RuleStep& step);

// Without the closing zero.
Words parse_rule(std::string_view text, Edition edition = Edition::current);
// `code` has its closing zero.
Bytes apply_code(const u32* code, Bytes word);

}  // namespace quern::keyspace
