// Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512".
#include "hash/sha256.h"
#include "hash/sha512.h"
#include "schemes/catalog.h"
#include "schemes/libxcrypt.h"
#include "schemes/rounds.h"

namespace quern::schemes {
namespace {

// For one bit of the password's length: digest B if it is set, the password if it is clear, and nothing above the top.
SymbolicBytes text_for_bit(const SymbolicBytes& b, const SymbolicBytes& password, Value bit) {
  const Length &own = password.length(), &other = b.length();
  const Value rest = own.bytes >> bit, is_there = mask_of(less(bit.like(0), rest));
  const Value maximum = select(less(own.maximum, other.bytes), other.bytes, own.maximum);
  return {{select(rest & 1, other.bytes, own.bytes) & is_there, maximum, 0, own.longest},
          [=](Value index) { return select(rest & 1, b.word(index), password.word(index)) & is_there; }};
}

// The digests B, A, DP and DS are each of a text that is repeated, if only once. So one loop makes them all, and the
// hash is compiled once.
void start_sha_crypt(const hash::Hash& hash, const RoundsMemory& memory, const hash::Pair& pair) {
  enum : u8 { b, a, dp, ds, digests };
  const SymbolicBytes& password = pair.password;
  const Length& length = password.length();
  repeat(length.bytes.like(digests), {}, [&](Value which, const std::vector<Value>& none) {
    MessageBuffer buffer = memory.new_buffer();
    buffer.append_if(equal(which, ds) ^ 1, password);
    buffer.append_if(equal(which, dp) ^ 1, pair.salt);
    buffer.append_if(equal(which, b), password);
    buffer.append_if(equal(which, a), repeated(memory.digest(b), length));
    buffer.append_each(bits_of(length) & mask_of(equal(which, a)),
                       [&](Value bit) { return text_for_bit(memory.digest(b), password, bit); });

    const auto times = [&](Value passwords, Value more_salts) {
      return select(equal(which, dp), passwords, select(equal(which, ds), more_salts + 16, which.like(1)));
    };
    const SymbolicBytes once = buffer.text();
    const Length total{once.length().bytes * times(length.bytes, memory.digest(a).word(0) & 0xff),
                       once.length().maximum * times(length.maximum, which.like(0xff)), 0, once.length().longest};
    memory.keep_digest(which, hash.digest(repeated(once, total, less(which.like(a), which))));
    return none;
  });
  memory.begin_rounds(memory.digest(a), repeated(memory.digest(dp), length),
                      repeated(memory.digest(ds), pair.salt.length()));
}

// In threes, a third of the digest apart, and each three turned one further than the last.
std::vector<u8> sha_crypt_order(size_t bytes) {
  const size_t third = bytes / 3, turn = bytes == 32 ? 2 : 1;
  std::vector<u8> order;
  for (size_t i = 0; i < third; ++i)
    for (size_t k = 3; k-- > 0;) order.push_back(u8(i + (k + turn * i) % 3 * third));
  while (order.size() < bytes) order.push_back(u8(order.size()));
  return order;
}

std::string objection_to_sha_crypt(const Salt& salt) {
  if (salt.costs[0] < 1000 || salt.costs[0] > 999'999'999) return "its rounds should be from 1000 to 999999999";
  if (salt.bytes.size() > 16) return "its salt may have 16 characters";
  return libxcrypt_takes(salt.bytes) && !salt.bytes.starts_with("rounds=")
             ? ""
             : "its salt has a character that crypt(3) refuses";
}

template <class Definition>
Scheme sha_crypt_with(const std::string& prefix, std::string_view mode) {
  const hash::Hash& hash = *hash::hash_named(Definition::name);
  const auto start = [&hash](const RoundsMemory& memory, const hash::Pair& pair) {
    start_sha_crypt(hash, memory, pair);
  };
  return {.name = hash.name + "crypt",
          .hash = &hash,
          .forms = {{prefix + "<salt>$<digest crypt64>", mode}, {prefix + "rounds=<rounds>$<salt>$<digest crypt64>"}},
          .cost_names = {"rounds"},
          .usual = {5000},
          .cheapest = {1000},
          .usual_salt_bytes = 16,
          .key_bytes = hash.digest_bytes,
          .digest_order = sha_crypt_order(hash.digest_bytes),
          .objection = objection_to_sha_crypt,
          .longest_password = longest_crypt_password,
          .takes_zero_bytes = false,
          .reference = by_libxcrypt,
          .seconds = [](const Salt& salt) { return 4e-7 * salt.costs[0]; },
          .recorded = work_in_rounds(crypt_rounds<Definition>(), start, [](const Costs& costs) { return costs[0]; })};
}

}  // namespace

void add_sha_crypt(std::vector<Scheme>& all) {
  all.push_back(sha_crypt_with<hash::Sha256>("$5$", "7400"));
  all.push_back(sha_crypt_with<hash::Sha512>("$6$", "1800"));
}

}  // namespace quern::schemes
