// What md5crypt, sha-crypt and phpass share. Each round hashes the last digest with the password and the salt, in an
// order that the round's number decides. With the lengths as constants, each order is compiled with constant offsets.
// Otherwise each row builds its message in its memory.
#pragma once

#include "hash/constructions.h"
#include "hash/scheme.h"

namespace quern::schemes {

using hash::Length;
using hash::SymbolicBytes;
using ir::Value;

// A text that grows in a row's memory.
class MessageBuffer {
 public:
  explicit MessageBuffer(Value base);

  void append(const SymbolicBytes& text);
  // `count` is the same for all rows.
  void append_each(Value count, const std::function<SymbolicBytes(Value number)>& text_of);
  void append_if(Value condition, const SymbolicBytes& text) {
    append_each(condition, [&](Value) { return text; });
  }

  SymbolicBytes text() const;

 private:
  Value base_, bytes_, maximum_;
};

// A row's memory: the digest, the rounds' salt, room for four more digests, the rounds' password, and a buffer.
class RoundsMemory {
 public:
  RoundsMemory(ir::Program& program, const hash::Hash& hash, const hash::Pair& pair);

  static u32 words(const hash::Hash& hash, size_t longest_password);

  MessageBuffer new_buffer() const;
  void keep_digest(Value number, const hash::Digest& digest) const;
  SymbolicBytes digest(u32 number) const;
  // The state of the first round. Its password and salt are as long as the pair's.
  void begin_rounds(const SymbolicBytes& first, const SymbolicBytes& password, const SymbolicBytes& salt) const;
  SymbolicBytes password() const;
  SymbolicBytes salt() const;

 private:
  ir::Program& program_;
  hash::Pair pair_;
  u32 digest_words_;
  Value salt_at_, digests_at_, password_at_;
};

// A text again and again, up to a length. Without `is_cyclic`, that length must be its own.
SymbolicBytes repeated(const SymbolicBytes& text, const Length& total, std::optional<Value> is_cyclic = {});
// The bits that the longest of these lengths has.
Value bits_of(const Length& length);

struct Rounds {
  enum class Piece { digest, password, salt };
  static constexpr u32 odd = 1, not_by_3 = 2, not_by_7 = 4;
  struct Part {
    Piece piece;
    u32 property = 0;  // of the round's number, which must have it or lack it
    bool has_it = false;
  };

  const hash::Hash& hash;
  std::vector<Part> parts;
  // With several orders: the hash's first state, and its compression of a state that may be followed by other words.
  std::vector<u64> initial{};
  std::function<void(std::vector<Value>& state, const std::vector<Value>& block)> compress{};
};

// md5crypt's, which sha-crypt took over.
template <class Definition>
Rounds crypt_rounds() {
  using enum Rounds::Piece;
  const auto compress = [](std::vector<Value>& state, const std::vector<Value>& block) {
    std::array<Value, Definition::initial.size()> words;
    std::copy_n(state.begin(), words.size(), words.begin());
    Definition::compress(words, hash::array_of<16>(block));
    std::ranges::copy(words, state.begin());
  };
  return {*hash::hash_named(Definition::name),
          {{digest, Rounds::odd, false},
           {password, Rounds::odd, true},
           {salt, Rounds::not_by_3, true},
           {password, Rounds::not_by_7, true},
           {digest, Rounds::odd, true},
           {password, Rounds::odd, false}},
          {Definition::initial.begin(), Definition::initial.end()},
          compress};
}

hash::RecordedWork work_in_rounds(const Rounds& rounds,
                                  std::function<void(const RoundsMemory&, const hash::Pair&)> start,
                                  std::function<u32(const hash::Costs&)> steps);

}  // namespace quern::schemes
