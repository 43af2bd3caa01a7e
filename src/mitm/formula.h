// A part of a graph that stands alone: one word from the words of a text, on the host or in a kernel.
#pragma once

#include "hash/hash.h"

namespace quern::mitm {

class Formula {
 public:
  // All that leads to `root`. Input k is the text's word k. There are no loops.
  Formula(const ir::Graph& graph, std::shared_ptr<const Words> constants, ir::Id root);

  u64 operator()(std::string_view text) const;
  // Its digest is the word's 8 bytes, the highest first. Formulas that are the same have the same name.
  std::shared_ptr<const hash::Hash> as_hash() const;

 private:
  ir::Value record(const hash::SymbolicBytes& text, size_t first_constant) const;

  std::vector<ir::Node> nodes_;  // the root is last
  std::shared_ptr<const Words> constants_;
};

// The value of any node but an input. Beyond the constants, loads give 0.
u64 evaluate_or_load(const ir::Node& node, const std::array<u64, 3>& operands, const Words& constants);
// Likewise, among `values` by id.
u64 value_in(const ir::Node& node, std::span<const u64> values, std::string_view text, const Words& constants);

// Between a digest of at most 8 bytes and a word that starts with them.
u64 word_of_digest(std::string_view digest);
Bytes digest_of_word(u64 word);

}  // namespace quern::mitm
