#include "mitm/formula.h"

#include <fmt/format.h>

#include <map>

#include "base/gcrypt.h"
#include "base/text.h"

namespace quern::mitm {

Formula::Formula(const ir::Graph& graph, std::shared_ptr<const Words> constants, ir::Id root)
    : constants_(std::move(constants)) {
  std::map<ir::Id, ir::Id> numbers = {{root, 0}};
  for (auto at = numbers.rbegin(); at != numbers.rend();) {
    const ir::Id id = at->first;
    const ir::Node node = graph[id];
    for (const ir::Id operand : node.operands()) numbers.emplace(operand, 0);
    at = std::make_reverse_iterator(numbers.find(id));
  }
  for (auto& [id, number] : numbers) {
    number = ir::Id(nodes_.size());
    for (ir::Id& operand : nodes_.emplace_back(graph[id]).in)
      if (operand != ir::no_id) operand = numbers[operand];
  }
}

u64 Formula::operator()(std::string_view text) const {
  thread_local std::vector<u64> values;
  values.resize(std::max(values.size(), nodes_.size()));
  for (size_t i = 0; i < nodes_.size(); ++i) values[i] = value_in(nodes_[i], values, text, *constants_);
  return values[nodes_.size() - 1];
}

ir::Value Formula::record(const hash::SymbolicBytes& text, size_t first_constant) const {
  ir::Graph& graph = text.graph();
  std::vector<ir::Id> ids;
  for (ir::Node node : nodes_) {
    for (ir::Id& operand : node.in)
      if (operand != ir::no_id) operand = ids[operand];
    ids.push_back(node.op == ir::Op::input ? text.word(node.detail).id()
                  : node.op == ir::Op::load
                      ? load(hash::constants_table, ir::Value(graph, node.in[0]) + first_constant).id()
                      : graph.add(node));
  }
  return {graph, ids.back()};
}

std::shared_ptr<const hash::Hash> Formula::as_hash() const {
  std::string spelled;
  for (const ir::Node& node : nodes_)
    spelled += fmt::format("{} {} {} {};", int(node.op), node.width, node.detail, fmt::join(node.operands(), " "));
  const auto self = std::make_shared<Formula>(*this);
  const auto record = [self](const hash::SymbolicBytes& text, const hash::Start& start) {
    const ir::Value word = self->record(text, start.first_constant);
    return hash::Digest{{word.width() == 64 ? resize(word >> 32, 32) : constant(text.graph(), 0), resize(word, 32)},
                        std::endian::big};
  };
  return std::make_shared<hash::Hash>(
      hash::Hash{.name = "state-" + to_hex(checksum(spelled)).substr(0, 16),
                 .digest_bytes = 8,
                 .block_bytes = 0,
                 .word_bits = 32,
                 .byte_order = std::endian::big,
                 .is_seeded = false,
                 .reads_utf16 = false,
                 .record = record,
                 .reference = [self](std::string_view text, u32) { return digest_of_word((*self)(text)); },
                 .constants = [self] { return *self->constants_; }});
}

u64 evaluate_or_load(const ir::Node& node, const std::array<u64, 3>& operands, const Words& constants) {
  if (node.op == ir::Op::load) return operands[0] < constants.size() ? constants[operands[0]] : 0;
  return evaluate(node, operands[0], operands[1], operands[2]);
}

u64 value_in(const ir::Node& node, std::span<const u64> values, std::string_view text, const Words& constants) {
  if (node.op == ir::Op::input) {
    u64 word = 0;
    for (size_t at = std::min(4 * node.detail + 4, text.size()); at-- > 4 * node.detail;)
      word = word << 8 | u8(text[at]);
    return word;
  }
  const auto operand = [&](size_t i) { return node.in[i] == ir::no_id ? 0 : values[node.in[i]]; };
  return evaluate_or_load(node, {operand(0), operand(1), operand(2)}, constants);
}

u64 word_of_digest(std::string_view digest) {
  u64 word = 0;
  for (size_t i = 0; i < digest.size(); ++i) word |= u64(u8(digest[i])) << (56 - 8 * i);
  return word;
}

Bytes digest_of_word(u64 word) {
  Bytes digest(8, '\0');
  for (size_t i = 0; i < 8; ++i) digest[i] = char(word >> (56 - 8 * i));
  return digest;
}

}  // namespace quern::mitm
