#include "mitm/mask_graph.h"

#include <algorithm>
#include <bitset>

#include "base/text.h"

namespace quern::mitm {
namespace {

constexpr ir::Id max_mask_nodes = 100000;

// The values that each byte of a mask's candidates can have.
std::vector<Bytes> byte_sets_of(const keyspace::Mask& mask) {
  std::vector<Bytes> sets;
  for (const char byte : mask.base) sets.emplace_back(1, byte);
  for (const keyspace::Position& position : mask.positions) {
    for (size_t i = 0; i < position.width; ++i) {
      std::bitset<256> changes, values;
      for (size_t digit = 0; digit < position.radix(); ++digit) changes.set(u8(position.choice(digit)[i]));
      Bytes& set = sets[position.offset + i];
      for (const char before : std::exchange(set, {}))
        for (size_t change = 0; change < 256; ++change)
          if (changes[change]) values.set(u8(before) ^ change);
      for (size_t value = 0; value < 256; ++value)
        if (values[value]) set += char(value);
    }
  }
  return sets;
}

// Follows each bit of each node back to the bytes that it may depend on. The graph is also run on sample texts, among
// which each byte takes all its values. So a bit that depends on one byte, and never changed, is a constant.
class Tracer {
 public:
  using Bits = std::array<ByteSpan, 64>;

  Tracer(const ir::Graph& graph, const std::vector<Bytes>& sets, const Words& constants)
      : graph_(graph), ever_set_(graph.size()), ever_clear_(graph.size()) {
    size_t samples = 1;
    for (const Bytes& set : sets) samples = std::max(samples, set.size());
    std::vector<u64> values(graph.size());
    for (size_t sample = 0; sample < samples; ++sample) {
      Bytes text;
      for (const Bytes& set : sets) text += set[sample % set.size()];
      for (ir::Id id = 0; id < graph.size(); ++id) {
        values[id] = value_in(graph[id], values, text, constants);
        ever_set_[id] |= values[id];
        ever_clear_[id] |= ~values[id];
      }
    }
    for (ir::Id id = 0; id < graph.size(); ++id) {
      Bits bits = trace(graph[id]);
      const u64 varied = ever_set_[id] & ever_clear_[id];
      for (size_t i = 0; i < 64; ++i)
        if ((graph.possible_bits(id) >> i & 1) == 0 || (bits[i].first == bits[i].last && (varied >> i & 1) == 0))
          bits[i] = {};
      bits_.push_back(bits);
    }
  }

  ByteSpan span(ir::Id id) const {
    ByteSpan all;
    for (const ByteSpan bit : bits_[id]) all = all | bit;
    return all;
  }

  // The bits that are always set: for a node with an empty span, its value.
  u64 sure_ones(ir::Id id) const { return ever_set_[id] & ~varying(id); }

  // The operand that a selection always takes.
  std::optional<ir::Id> selected(const ir::Node& node) const {
    if (node.op != ir::Op::select || (sure_ones(node.in[0]) == 0 && varying(node.in[0]) != 0)) return std::nullopt;
    return node.in[sure_ones(node.in[0]) != 0 ? 1 : 2];
  }

 private:
  u64 varying(ir::Id id) const {
    u64 bit_mask = 0;
    for (size_t i = 0; i < 64; ++i) bit_mask |= u64(!bits_[id][i].empty()) << i;
    return bit_mask;
  }

  u64 maybe_ones(ir::Id id) const { return ever_set_[id] | varying(id); }

  Bits trace(const ir::Node& node) const {
    Bits bits{};
    if (node.op == ir::Op::input) {
      for (u32 i = 0; i < 32; ++i) bits[i].first = bits[i].last = u32(4 * node.detail + i / 8);
      return bits;
    }
    if (const auto operand = selected(node)) return bits_[*operand];
    if (node.op == ir::Op::rotl || node.op == ir::Op::resize || node.op == ir::Op::byte_swap ||
        (node.is_shift() && varying(node.in[1]) == 0))
      return moved(node);
    const auto [a, b, c] = node.in;
    switch (node.op) {
      case ir::Op::bit_and: return side_by_side(a, b, maybe_ones(a) & maybe_ones(b), 0);
      case ir::Op::bit_or: return side_by_side(a, b, ~(sure_ones(a) | sure_ones(b)), 0);
      case ir::Op::bit_xor: return side_by_side(a, b, ~u64(0), 0);
      // The largest operands make every carry that any can.
      case ir::Op::add:
        return side_by_side(a, b, ~u64(0), (maybe_ones(a) + maybe_ones(b)) ^ maybe_ones(a) ^ maybe_ones(b));
      case ir::Op::sub:
      case ir::Op::mul: return side_by_side(a, b, ~u64(0), ~u64(0));
      default:
        for (const ir::Id operand : node.operands()) bits.fill(bits[0] | span(operand));
        return bits;
    }
  }

  Bits moved(const ir::Node& node) const {
    Bits bits{};
    const u64 amount = node.is_shift() ? sure_ones(node.in[1]) : 0;
    for (size_t i = 0; i < graph_[node.in[0]].width; ++i)
      for (u64 to = evaluate(node, u64(1) << i, amount, 0); to != 0; to &= to - 1)
        bits[size_t(std::countr_zero(to))] = bits_[node.in[0]][i];
    return bits;
  }

  // Each bit that is `open` depends on those of the operands, and on the one below it where a carry may come in.
  Bits side_by_side(ir::Id a, ir::Id b, u64 open, u64 carries) const {
    Bits bits{};
    for (size_t i = 0; i < 64; ++i)
      if ((open >> i & 1) != 0)
        bits[i] = bits_[a][i] | bits_[b][i] | (i != 0 && (carries >> i & 1) != 0 ? bits[i - 1] : ByteSpan{});
    return bits;
  }

  const ir::Graph& graph_;
  std::vector<u64> ever_set_, ever_clear_;
  std::vector<Bits> bits_;
};

}  // namespace

std::optional<MaskGraph> graph_for_mask(const hash::Expression& expression, const hash::Salt& salt,
                                        const keyspace::Mask& mask) {
  const std::vector<Bytes> sets = byte_sets_of(mask);
  if (expression.widens_candidate() && !std::ranges::all_of(sets, is_ascii)) return std::nullopt;

  ir::Graph whole;
  const hash::SymbolicBytes text(hash::Length::exactly(whole, mask.base.size()), [&](ir::Value index) {
    std::vector<ir::Value> words;
    if (const auto known = index.known()) return input(whole, *known);
    while (4 * words.size() < mask.base.size()) words.push_back(input(whole, words.size()));
    return hash::SymbolicBytes(words, mask.base.size()).word(index);
  });
  const std::vector<ir::Value> halves =
      expression.record({text, widen(text), {whole, salt.bytes}, {whole, to_utf16le(salt.bytes)}}).halves();
  const ir::Value high = resize(halves[0], 64) << 32, digest = halves.size() == 1 ? high : high | resize(halves[1], 64);
  if (whole.size() > max_mask_nodes) return std::nullopt;

  MaskGraph folded;
  folded.constants = expression.constants() ? expression.constants() : std::make_shared<Words>(1);
  const Tracer tracer(whole, sets, *folded.constants);
  std::vector<ir::Id> ids;
  for (ir::Id id = 0; id < whole.size(); ++id) {
    ir::Node node = whole[id];
    const std::optional<ir::Id> selected = tracer.selected(node);
    for (ir::Id& operand : node.in)
      if (operand != ir::no_id) operand = ids[operand];
    ids.push_back(tracer.span(id).empty() ? folded.graph.constant(tracer.sure_ones(id), node.width)
                  : selected              ? ids[*selected]
                                          : folded.graph.add(node));
    folded.spans.resize(folded.graph.size(), tracer.span(id));
  }
  folded.digest = ids[digest.id()];
  return folded;
}

}  // namespace quern::mitm
