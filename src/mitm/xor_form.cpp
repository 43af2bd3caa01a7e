#include "mitm/xor_form.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

namespace quern::mitm {
namespace {

// A bit as an XOR of unknowns. Unknown 0 stands for the constant 1, and the next 64 for the first node's bits.
using Form = std::bitset<320>;
using Forms = std::array<Form, 64>;

constexpr size_t max_tabulated_bits = 9, max_tabulated_nodes = 16;

bool is_constant(const Form& form) { return (form >> 1).none(); }

class Prover {
 public:
  Prover(const MaskGraph& hash, const std::vector<ir::Id>& nodes) : hash_(hash), graph_(hash.graph), nodes_(nodes) {}

  std::optional<BitMatrix> prove() {
    for (size_t i = 0; i < 64; ++i) forms_[nodes_[0]][i][1 + i] = (graph_.possible_bits(nodes_[0]) >> i & 1) != 0;
    for (const ir::Id id : std::span(nodes_).subspan(1)) {
      const ir::Node node = graph_[id];
      for (const ir::Id operand : node.operands())
        if (!std::ranges::binary_search(nodes_, operand) && !add_unknowns(operand)) return std::nullopt;
      std::optional<Forms> forms = by_rule(node);
      if (!forms) forms = by_table(id);
      if (forms) forms_[id] = *forms;
    }
    if (!forms_.contains(nodes_.back())) return std::nullopt;
    BitMatrix matrix{};
    for (size_t from = 0; from < 64; ++from)
      for (size_t to = 0; to < 64; ++to) matrix[from] |= u64(forms_[nodes_.back()][to][1 + from]) << to;
    return matrix;
  }

 private:
  bool add_unknowns(ir::Id id) {
    const u64 bits = graph_.possible_bits(id);
    const auto [place, is_new] = forms_.try_emplace(id);
    const bool is_known = graph_[id].op == ir::Op::constant;
    if (is_new && !is_known && unknowns_ + size_t(std::popcount(bits)) > Form().size()) return false;
    for (size_t i = 0; is_new && i < 64; ++i)
      if ((bits >> i & 1) != 0) place->second[i].set(is_known ? 0 : unknowns_++);
    return true;
  }

  // The one form that says whether a word is not zero.
  std::optional<Form> truth_of(ir::Id id) const {
    Form truth;
    for (const Form& bit : forms_.at(id)) {
      if (bit.any() && truth.any() && bit != truth) return std::nullopt;
      truth |= bit;
    }
    return truth;
  }

  std::optional<Forms> by_rule(const ir::Node& node) const {
    if (!std::ranges::all_of(node.operands(), [&](ir::Id id) { return forms_.contains(id); })) return std::nullopt;
    const Forms &a = forms_.at(node.in[0]), &b = forms_.at(node.operands().back());
    const std::optional<u64> second = graph_.constant_value(node.operands().back());
    Forms forms;
    if (node.op == ir::Op::rotl || node.op == ir::Op::resize || node.op == ir::Op::byte_swap ||
        (node.is_shift() && second)) {
      for (size_t i = 0; i < graph_[node.in[0]].width; ++i)
        for (u64 to = evaluate(node, u64(1) << i, second.value_or(0), 0); to != 0; to &= to - 1)
          forms[size_t(std::countr_zero(to))] = a[i];
      return forms;
    }
    if (node.op == ir::Op::less && second == u64(1) << (node.width - 1)) return Forms{a[node.width - 1u] ^ Form(1)};
    const std::optional<Form> condition = node.op == ir::Op::select ? truth_of(node.in[0]) : std::nullopt;
    for (size_t i = 0; i < node.width; ++i) {
      const bool is_sum = node.op == ir::Op::add || node.op == ir::Op::bit_or;
      if (node.op == ir::Op::bit_xor || (is_sum && (a[i].none() || b[i].none()))) {
        forms[i] = a[i] ^ b[i];
      } else if (node.op == ir::Op::bit_and && (is_constant(a[i]) || is_constant(b[i]))) {
        forms[i] = a[i].none() || b[i].none() ? Form() : a[i] ^ b[i] ^ Form(1);
      } else if (condition && is_constant(forms_.at(node.in[1])[i] ^ b[i])) {
        forms[i] = forms_.at(node.in[1])[i] == b[i] ? b[i] : b[i] ^ *condition;
      } else {
        return std::nullopt;
      }
    }
    return forms;
  }

  // A node that comes from only a few different bits is computed for all their values.
  std::optional<Forms> by_table(ir::Id root) const {
    std::set<ir::Id> inner = {root}, sources;
    for (std::vector<ir::Id> open = {root}; !open.empty();) {
      const ir::Node node = graph_[open.back()];
      open.pop_back();
      for (const ir::Id operand : node.operands())
        if (forms_.contains(operand))
          sources.insert(operand);
        else if (inner.insert(operand).second)
          open.push_back(operand);
    }
    std::vector<Form> bits;
    for (const ir::Id source : sources)
      for (const Form& bit : forms_.at(source))
        if (!is_constant(bit) && std::ranges::count(bits, bit) == 0) bits.push_back(bit);
    if (bits.size() > max_tabulated_bits || inner.size() > max_tabulated_nodes) return std::nullopt;

    std::vector<u64> table;
    for (size_t line = 0; line < size_t(1) << bits.size(); ++line) {
      std::map<ir::Id, u64> values = {{ir::no_id, 0}};
      for (const ir::Id source : sources)
        for (size_t i = 0; const Form& bit : forms_.at(source))
          values[source] |= (is_constant(bit) ? bit[0] : line >> (std::ranges::find(bits, bit) - bits.begin()) & 1)
                            << i++;
      for (const ir::Id id : inner) {
        const auto [a, b, c] = graph_[id].in;
        values[id] = evaluate_or_load(graph_[id], {values[a], values[b], values[c]}, *hash_.constants);
      }
      table.push_back(values[root]);
      const size_t rest = line & (line - 1);
      if (table[line] != (table[rest] ^ table[line ^ rest] ^ table[0])) return std::nullopt;
    }
    Forms forms;
    for (size_t i = 0; i < 64; ++i) {
      forms[i][0] = (table[0] >> i & 1) != 0;
      for (size_t k = 0; k < bits.size(); ++k)
        if (((table[size_t(1) << k] ^ table[0]) >> i & 1) != 0) forms[i] ^= bits[k];
    }
    return forms;
  }

  const MaskGraph& hash_;
  const ir::Graph& graph_;
  const std::vector<ir::Id>& nodes_;
  std::map<ir::Id, Forms> forms_;  // of the nodes that are affine
  size_t unknowns_ = 65;
};

}  // namespace

std::optional<BitMatrix> matrix_of(const MaskGraph& hash, const std::vector<ir::Id>& nodes) {
  return Prover(hash, nodes).prove();
}

}  // namespace quern::mitm
