#include "hash/symbolic_bytes.h"

#include "ir/division.h"

namespace quern::hash {
namespace {

Value choose(std::vector<Value> words, Value index) {
  if (const auto known = index.known()) return words[*known];
  const Value inside = mask_of(less(index, words.size()));
  for (u64 bit = 1; words.size() > 1; bit *= 2) {
    for (size_t i = 0; i < words.size(); i += 2)
      words[i / 2] = i + 1 < words.size() ? select(index & bit, words[i + 1], words[i]) : words[i];
    words.resize(divide_up<size_t>(words.size(), 2));
  }
  return words[0] & inside;
}

std::vector<Value> constants(ir::Graph& graph, std::string_view bytes) {
  std::vector<Value> words;
  for (const u32 word : from_little_endian(Bytes(bytes) + '\0')) words.push_back(constant(graph, word));
  return words;
}

// Two bytes, as bytes 0 and 2 of a word.
Value spread(Value half) { return (half & 0xff) ^ ((half << 8) & 0xff0000); }

std::vector<Value> absorb_fixed(const SymbolicBytes::Ending& ending, const Padding& padding, size_t first, size_t end,
                                const std::vector<Value>& state, const TakeBlock& take) {
  return repeat(constant(state[0].graph(), end - first), state, [&](Value pass, std::vector<Value> carried) {
    std::vector<Value> block(padding.block_bytes / 4);
    for (size_t k = 0; k < block.size(); ++k) block[k] = ending.reader((pass + first) * block.size() + k);
    take(carried, block, pass.like(0));
    return carried;
  });
}

Value fold_units(const SymbolicBytes& text, size_t unit_bytes, Value state,
                 const std::function<Value(Value, Value)>& step, size_t max_unrolled) {
  const Length& length = text.length();
  const auto take = [&](Value index, std::vector<Value> carried) {
    const Value word = text.word(index);
    for (size_t byte = 0; byte < 4; byte += unit_bytes) {
      const Value next = step(carried[0], word >> (8 * byte) & ir::ones(unsigned(8 * unit_bytes)));
      carried[0] =
          select(resize(less(length.bytes, (index << 2) + (byte + unit_bytes)), next.width()), carried[0], next);
    }
    return carried;
  };
  if (length.shortest != length.longest && length.longest > max_unrolled)
    return repeat((length.maximum + 3) >> 2, {state}, take)[0];
  for (size_t index = 0; 4 * index < length.longest; ++index) state = take(length.bytes.like(index), {state})[0];
  return state;
}

}  // namespace

SymbolicBytes::SymbolicBytes(const std::vector<Value>& words, size_t bytes)
    : SymbolicBytes(Length::exactly(words[0].graph(), bytes), [words](Value index) { return choose(words, index); }) {}

SymbolicBytes::SymbolicBytes(ir::Graph& graph, std::string_view literal)
    : SymbolicBytes(constants(graph, literal), literal.size()) {}

Value SymbolicBytes::word(Value index) const {
  const bool is_beyond = length_.longest == 0 || index.known() >= divide_up<u64>(length_.longest, 4);
  return is_beyond ? index.like(0) : reader_(index);
}

SymbolicBytes operator+(const SymbolicBytes& first, const SymbolicBytes& second) {
  const Length &a = first.length(), &b = second.length();
  return {{a.bytes + b.bytes, a.maximum + b.maximum, a.shortest + b.shortest, a.longest + b.longest}, [=](Value index) {
            if (index.known().value_or(a.shortest) < a.shortest / 4) return first.word(index);
            const Value inner = index - (a.bytes >> 2), shift = (a.bytes & 3) << 3;
            if (shift.known() == 0) return first.word(index) ^ second.word(inner);
            return first.word(index) ^ (second.word(inner) << shift) ^ (second.word(inner - 1) >> 1 >> (shift ^ 31));
          }};
}

SymbolicBytes widen(const SymbolicBytes& text) {
  const Length& narrow = text.length();
  const auto widened = [](SymbolicBytes::Reader word) {
    return [word = std::move(word)](Value index) { return spread(word(index >> 1) >> ((index & 1) << 4)); };
  };
  SymbolicBytes wide{{narrow.bytes << 1, narrow.maximum << 1, 2 * narrow.shortest, 2 * narrow.longest},
                     widened([=](Value index) { return text.word(index); })};
  wide.is_ascii = true;
  if (text.padded) wide.padded = widened(text.padded);
  return wide;
}

// Adding to the low seven bits of a byte sets its top bit from some value on.
SymbolicBytes change_case(const SymbolicBytes& text, bool to_upper, size_t unit_bytes) {
  SymbolicBytes changed{text.length(), [=](Value index) {
                          constexpr u64 each = 0x01010101;
                          const u64 first = u8(to_upper ? 'a' : 'A');
                          const Value word = text.word(index), low = word & (0x7f * each);
                          Value letters = (low + (0x80 - first) * each) & ~(low + (0x80 - 26 - first) * each) & ~word &
                                          (0x80 * each);
                          if (unit_bytes == 2)
                            letters = letters & 0x00800080 & ~(((word >> 8 & 0x00ff00ff) + 0x00ff00ff) >> 1);
                          return word ^ (letters >> 2);
                        }};
  std::tie(changed.pieces, changed.is_ascii) = std::tie(text.pieces, text.is_ascii);
  for (SymbolicBytes& piece : changed.pieces.all) piece = change_case(piece, to_upper, unit_bytes);
  return changed;
}

SymbolicBytes hex_of(const SymbolicBytes& text) {
  std::vector<Value> words;
  for (size_t i = 0; 2 * i < text.length().longest; ++i) {
    const Value pair = spread(text.word(i / 2) >> (i % 2 * 16));
    const Value digits = ((pair >> 4) ^ (pair << 8)) & 0x0f0f0f0f;
    words.push_back(digits + 0x30303030 + ((digits + 0x06060606) >> 4 & 0x01010101) * ('a' - '0' - 10));
  }
  if (text.length().longest % 2 != 0) words.back() = words.back() & 0xffff;
  return {words, 2 * text.length().longest};
}

Value fold(const SymbolicBytes& text, size_t unit_bytes, Value state, const std::function<Value(Value, Value)>& step) {
  if (text.pieces.unit_bytes >= unit_bytes) {
    // A short piece is written out, so that its words are loaded once for a row or a column.
    for (const SymbolicBytes& piece : text.pieces.all) state = fold_units(piece, unit_bytes, state, step, 96);
    return state;
  }
  return fold_units(text, unit_bytes, state, step, 0);
}

std::vector<Value> absorb(const SymbolicBytes& text, const Padding& padding, std::vector<Value> state,
                          const TakeBlock& take) {
  const Length& length = text.length();
  const Value marker = length.bytes.like(padding.marker) << ((length.bytes & 3) << 3);
  // An XOR can be shared among cells. Failing that, a GPU's conditional addition stays off the logic pipe.
  const u8 axes = marker.graph().axes(marker.id());
  const bool varies_by_cell = (axes & ir::axis::cell) == ir::axis::cell || (axes & ir::axis::loop) != 0;
  const bool is_padded = text.padded && padding.marker == SymbolicBytes::first_padding_byte;
  const auto block_at = [&](Value number) {
    std::vector<Value> block;
    for (size_t k = 0; k < padding.block_bytes / 4; ++k) {
      const Value index = number * (padding.block_bytes / 4) + k;
      const bool may_end = index.known() <= length.longest / 4 && index.known().value_or(~0u) >= length.shortest / 4;
      block.push_back(is_padded ? text.padded(index) : text.word(index));
      if (is_padded || !may_end) continue;
      const Value word = block.back(), ends = equal(index, length.bytes >> 2);
      block.back() = varies_by_cell ? select(ends, word + marker, word) : word ^ (marker & mask_of(ends));
    }
    return block;
  };

  const size_t last = (length.longest + padding.trailer_bytes) / padding.block_bytes;
  const size_t earliest_last = (length.shortest + padding.trailer_bytes) / padding.block_bytes;
  if (earliest_last == last) {
    for (size_t number = 0; number <= last; ++number) {
      if (text.fixed_ending && number == divide_up(text.fixed_ending->from, padding.block_bytes) &&
          number < length.longest / padding.block_bytes) {
        const size_t end = length.longest / padding.block_bytes;
        state = absorb_fixed(*text.fixed_ending, padding, number, end, state, take);
        number = end;
      }
      std::vector<Value> block = block_at(marker.like(number));
      take(state, block, marker.like(number == last ? ~0u : 0));
    }
    return state;
  }
  const auto last_of = [&](Value bytes) {
    return ir::quotient_of({bytes + padding.trailer_bytes, ir::ones(31)}, padding.block_bytes);
  };
  // Blocks that are written out have constant offsets, so their words can be made once for a row or a column.
  if (length.shortest != 0 && last <= earliest_last + 2 && length.bytes.id() == length.maximum.id()) {
    for (size_t number = 0; number <= last; ++number) {
      const Value own = marker.like(number),
                  is_last = number < earliest_last ? own.like(0) : mask_of(equal(own, last_of(length.bytes)));
      const auto step = [&](Value, std::vector<Value> carried) {
        std::vector<Value> block = block_at(own);
        take(carried, block, is_last);
        return carried;
      };
      state = number <= earliest_last ? step(own, state) : repeat(less(own - 1, last_of(length.bytes)), state, step);
    }
    return state;
  }
  return repeat(last_of(length.maximum) + 1, state, [&](Value number, const std::vector<Value>& before) {
    std::vector<Value> block = block_at(number), after = before;
    take(after, block, mask_of(equal(number, last_of(length.bytes))));
    if (length.bytes.id() == length.maximum.id()) return after;
    const Value has_ended = resize(less(last_of(length.bytes), number), before[0].width());
    for (size_t i = 0; i < after.size(); ++i) after[i] = select(has_ended, before[i], after[i]);
    return after;
  });
}

}  // namespace quern::hash
