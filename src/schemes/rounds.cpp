#include "schemes/rounds.h"

#include <map>

#include "schemes/libxcrypt.h"

namespace quern::schemes {
namespace {

using Halves = std::vector<Value>;

// A number is a multiple of an odd one if its product with that one's inverse is small.
Value order_of(Value round) {
  const auto is_not_by = [&](u32 divisor, u32 inverse) { return less(round.like(~0u / divisor), round * inverse); };
  return (round & Rounds::odd) ^ is_not_by(3, 0xaaaaaaab) * Rounds::not_by_3 ^
         is_not_by(7, 0xb6db6db7) * Rounds::not_by_7;
}

// Each word is fetched once, and here.
SymbolicBytes fetched(const SymbolicBytes& text) {
  std::vector<Value> words = {text.word(0)};
  while (4 * words.size() < text.length().longest) words.push_back(text.word(words.size()));
  return {words, text.length().longest};
}

class RoundRecorder {
 public:
  RoundRecorder(const Rounds& rounds, const RoundsMemory& memory)
      : rounds_(rounds), hash_(rounds.hash), memory_(memory) {
    for (const Rounds::Part& part : rounds.parts) orders_ = std::max(orders_, 2 * part.property);
    // With one order, sums of constants and the password's words can stay in registers. With eight, they are too many.
    if (orders_ == 1 && has_constant_lengths()) password_ = fetched(memory.password());
  }

  Halves record(Value round, const Halves& digest) const {
    if (!has_constant_lengths()) return through_memory(order_of(round), digest);
    if (orders_ == 1) return hash_.digest(message(0, digest)).halves();
    // The code of all orders must fit a card's instruction cache, and only that of one block of MD5 does.
    const bool is_short = hash_.digest_bytes == 16 && message(orders_ - 1, digest).length().longest < 56;
    return is_short ? by_choosing_code(order_of(round), digest) : by_choosing_blocks(order_of(round), digest);
  }

 private:
  bool has_constant_lengths() const { return memory_.password().length().bytes.known().has_value(); }

  SymbolicBytes text_of(Rounds::Piece piece, const Halves& digest) const {
    if (piece == Rounds::Piece::digest)
      return hash_.from_halves(std::span(digest).first(hash_.digest_bytes / 4)).text();
    const SymbolicBytes text = piece == Rounds::Piece::salt ? memory_.salt() : password_.value_or(memory_.password());
    return has_constant_lengths() ? fetched(text) : text;
  }

  Halves through_memory(Value order, const Halves& digest) const {
    MessageBuffer buffer = memory_.new_buffer();
    for (const Rounds::Part& part : rounds_.parts) {
      if (part.property == 0)
        buffer.append(text_of(part.piece, digest));
      else
        buffer.append_if(equal(order & part.property, part.has_it ? part.property : 0), text_of(part.piece, digest));
    }
    return hash_.digest(buffer.text()).halves();
  }

  SymbolicBytes message(u32 order, const Halves& digest) const {
    std::map<Rounds::Piece, SymbolicBytes> texts;
    std::optional<SymbolicBytes> all;
    for (const Rounds::Part& part : rounds_.parts) {
      if (((order & part.property) != 0) != part.has_it) continue;
      if (!texts.contains(part.piece)) texts.emplace(part.piece, text_of(part.piece, digest));
      all = all ? *all + texts.at(part.piece) : texts.at(part.piece);
    }
    return all.value();
  }

  Halves by_choosing_code(Value order, Halves digest) const {
    for (u32 k = 0; k < orders_; ++k)
      digest = repeat(equal(order, k), digest,
                      [&](Value, const Halves& own) { return hash_.digest(message(k, own)).halves(); });
    return digest;
  }

  // Words beyond the text are constants.
  Halves padded(const SymbolicBytes& text) const {
    const bool swaps = hash_.byte_order == std::endian::big;
    Halves all;
    absorb(text, {hash_.block_bytes, 0x80, hash_.block_bytes / 8}, {}, [&](Halves&, Halves& block, Value) {
      for (const Value word : block)
        all.push_back(!swaps         ? word
                      : word.known() ? word.like(__builtin_bswap32(u32(*word.known())))
                                     : byte_swap(word));
    });
    all[all.size() - (swaps ? 1 : 2)] = text.length().bytes << 3;
    return all;
  }

  // The words that differ from order to order, and in `words` the others.
  std::vector<size_t> varying_words(const std::vector<Halves>& messages, Halves& words) const {
    words = std::ranges::max(messages, {}, &Halves::size);
    std::vector<size_t> varying;
    for (size_t k = 0; k < words.size(); ++k) {
      const auto differs = [&](const Halves& one) { return k < one.size() && one[k].known() != words[k].known(); };
      if (!words[k].known() || std::ranges::any_of(messages, differs)) varying.push_back(k);
    }
    return varying;
  }

  // The words start as the digest. So each branch has that as its own, and shifts it only if it is taken.
  Halves by_choosing_blocks(Value order, const Halves& digest) const {
    std::vector<Halves> messages;
    for (u32 k = 0; k < orders_; ++k) messages.push_back(padded(message(k, digest)));
    Halves words, chosen = digest;
    const std::vector<size_t> varying = varying_words(messages, words);
    chosen.resize(varying.size(), order.like(0));
    for (u32 k = 0; k < orders_; ++k) {
      chosen = repeat(equal(order, k), chosen, [&](Value, Halves own) {
        const Halves all = padded(message(k, own));
        for (size_t i = 0; i < varying.size() && varying[i] < all.size(); ++i) own[i] = all[varying[i]];
        return own;
      });
    }
    for (size_t i = 0; i < varying.size(); ++i) words[varying[i]] = chosen[i];

    std::vector<Value> state;
    for (const u64 word : rounds_.initial) state.push_back(constant(order.graph(), word, hash_.word_bits));
    for (size_t first = 0; first < words.size(); first += hash_.block_bytes / 4) {
      u32 having = 0;
      for (u32 k = 0; k < orders_; ++k) having |= u32(messages[k].size() > first) << k;
      const Halves block(&words[first], &words[first] + hash_.block_bytes / 4);
      state = compress_if(having + 1 == 1u << orders_ ? order.like(1) : order.like(having) >> order & 1, state, block);
    }
    return hash::Digest{state, hash_.byte_order}.halves();
  }

  // The block goes into the branch too, or its schedule would be computed before that.
  std::vector<Value> compress_if(Value condition, std::vector<Value> state, const Halves& block) const {
    const size_t state_size = state.size();
    state.insert(state.end(), block.begin(), block.end());
    state = repeat(condition, state, [&](Value, std::vector<Value> own) {
      Halves words(&own[state_size], &own[state_size] + block.size());
      for (size_t k = 0; k < block.size(); ++k)
        if (block[k].known()) words[k] = block[k];
      rounds_.compress(own, hash::join_halves(words, hash_.word_bits, hash_.byte_order));
      return own;
    });
    state.resize(state_size);
    return state;
  }

  const Rounds& rounds_;
  const hash::Hash& hash_;
  const RoundsMemory& memory_;
  u32 orders_ = 1;
  std::optional<SymbolicBytes> password_;
};

Words reciprocals() {
  Words all(1);
  for (u32 period = 1; period <= longest_crypt_password; ++period) all.push_back(divide_up(1u << 31, period));
  return all;
}

}  // namespace

hash::RecordedWork work_in_rounds(const Rounds& rounds,
                                  std::function<void(const RoundsMemory&, const hash::Pair&)> start,
                                  std::function<u32(const hash::Costs&)> steps) {
  const auto begin = [&hash = rounds.hash, start = std::move(start)](ir::Program& program, const hash::Pair& pair) {
    start(RoundsMemory(program, hash, pair), pair);
    for (ir::Id& word : program.next_state)
      if (hash.byte_order == std::endian::big) word = byte_swap(Value(program.graph, word)).id();
  };
  const auto loop = [rounds](ir::Program& program, const hash::Pair& pair, Value first, Value count) {
    const RoundsMemory memory(program, rounds.hash, pair);
    const RoundRecorder recorder(rounds, memory);
    Halves digest;
    while (4 * digest.size() < rounds.hash.digest_bytes) digest.push_back(state(program.graph, digest.size()));
    for (const Value word :
         repeat(count, digest, [&](Value pass, const Halves&last) { return recorder.record(first + pass, last); }))
      program.next_state.push_back(word.id());
  };
  return {.start = begin,
          .loop = loop,
          .steps = std::move(steps),
          .state_words = [&hash = rounds.hash](size_t longest) { return RoundsMemory::words(hash, longest); },
          .specializes_below = 56,
          .constants = reciprocals};
}

}  // namespace quern::schemes
