#include "schemes/libxcrypt.h"
#include "schemes/rounds.h"

namespace quern::schemes {
namespace {

constexpr u32 longest_crypt_salt = 16;
constexpr size_t any_bytes = size_t(1) << 20;

Value words_in(Value bytes) { return (bytes + 3) >> 2; }

// The rest of its last word is zero.
SymbolicBytes text_at(Value base, const Length& length) {
  return {length, [=](Value index) { return fetch(base + index) & mask_of(less(index, words_in(length.bytes))); }};
}

void keep_text(Value base, const SymbolicBytes& text) {
  repeat(words_in(text.length().maximum), {}, [&](Value index, const std::vector<Value>& none) {
    store(base + index, text.word(index));
    return none;
  });
}

}  // namespace

MessageBuffer::MessageBuffer(Value base) : base_(base), bytes_(base.like(0)), maximum_(base.like(0)) {
  store(base, bytes_);
}

// It writes one word more than it must, so the word at which the next text starts is always there.
void MessageBuffer::append(const SymbolicBytes& text) {
  const Value at = base_ + (bytes_ >> 2), shift = (bytes_ & 3) << 3;
  repeat(words_in(text.length().maximum) + 1, {fetch(at)}, [&](Value index, const std::vector<Value>& left_over) {
    const Value word = text.word(index);
    store(at + index, left_over[0] ^ word << shift);
    return std::vector{word >> 1 >> (shift ^ 31)};
  });
  bytes_ = bytes_ + text.length().bytes;
  maximum_ = maximum_ + text.length().maximum;
}

void MessageBuffer::append_each(Value count, const std::function<SymbolicBytes(Value)>& text_of) {
  const std::vector<Value> lengths =
      repeat(count, {bytes_, maximum_}, [&](Value number, const std::vector<Value>& before) {
        std::tie(bytes_, maximum_) = std::pair(before[0], before[1]);
        append(text_of(number));
        return std::vector{bytes_, maximum_};
      });
  std::tie(bytes_, maximum_) = std::pair(lengths[0], lengths[1]);
}

SymbolicBytes MessageBuffer::text() const { return text_at(base_, {bytes_, maximum_, 0, any_bytes}); }

RoundsMemory::RoundsMemory(ir::Program& program, const hash::Hash& hash, const hash::Pair& pair)
    : program_(program),
      pair_(pair),
      digest_words_(u32(hash.digest_bytes / 4)),
      salt_at_(constant(program.graph, digest_words_)),
      digests_at_(salt_at_ + longest_crypt_salt / 4),
      password_at_(digests_at_ + u64(4) * digest_words_) {
  program.memory_words = words(hash, pair.password.length().bytes.known().value_or(longest_crypt_password));
}

// The longest message is sha-crypt's second: two passwords, the salt, and a digest or a password for each bit of the
// length. Then comes its padding.
u32 RoundsMemory::words(const hash::Hash& hash, size_t longest_password) {
  const size_t each = std::max(hash.digest_bytes, longest_password);
  const size_t message =
      2 * longest_password + longest_crypt_salt + std::max<size_t>(1, std::bit_width(longest_password)) * each;
  return u32((5 * hash.digest_bytes + longest_crypt_salt + longest_password + message + hash.block_bytes + 32) / 4);
}

MessageBuffer RoundsMemory::new_buffer() const {
  return MessageBuffer(password_at_ + words_in(pair_.password.length().maximum));
}

void RoundsMemory::keep_digest(Value number, const hash::Digest& digest) const {
  const SymbolicBytes text = digest.text();
  for (u32 k = 0; k < digest_words_; ++k) store(digests_at_ + number * digest_words_ + k, text.word(k));
}

SymbolicBytes RoundsMemory::digest(u32 number) const {
  return text_at(digests_at_ + u64(number) * digest_words_, Length::exactly(program_.graph, size_t(4) * digest_words_));
}

void RoundsMemory::begin_rounds(const SymbolicBytes& first, const SymbolicBytes& password,
                                const SymbolicBytes& salt) const {
  for (u32 k = 0; k < digest_words_; ++k) program_.next_state.push_back(first.word(k).id());
  keep_text(password_at_, password);
  keep_text(salt_at_, salt);
}

SymbolicBytes RoundsMemory::password() const { return text_at(password_at_, pair_.password.length()); }
SymbolicBytes RoundsMemory::salt() const { return text_at(salt_at_, pair_.salt.length()); }

// The table of constants holds 2^31 over each period, rounded up. That divides exactly while the position times the
// period is below 2^31.
SymbolicBytes repeated(const SymbolicBytes& text, const Length& total, std::optional<Value> is_cyclic) {
  const Value period = text.length().bytes;
  const Value reciprocal = load(hash::constants_table, is_cyclic ? period & mask_of(*is_cyclic) : period);
  return {total, [=](Value index) {
            Value word = index.like(0);
            for (u32 k = 0; k < 4; ++k) {
              const Value position = (index << 2) + k, inside = mask_of(less(position, total.bytes));
              const Value from = (position - mul_high(position << 1, reciprocal) * period) & inside;
              word = word ^ (text.word(from >> 2) >> ((from & 3) << 3) & inside & 0xff) << (u64(8) * k);
            }
            return word;
          }};
}

Value bits_of(const Length& length) {
  Value bits = length.maximum.like(0);
  for (u64 below = 0; below < longest_crypt_password; below = 2 * below + 1)
    bits = bits + less(bits.like(below), length.maximum);
  return bits;
}

}  // namespace quern::schemes
