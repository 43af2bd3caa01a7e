#include "targets/hash_parameters.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "hash/crc.h"

namespace quern::targets {
namespace {

u64 number_of(std::string_view digest) { return Big(to_hex(digest), 16).get_ui(); }

// A root, if the function is affine over XOR. By Gauss's elimination.
u64 solve_affine(unsigned bits, const std::function<u64(u64)>& function) {
  const u64 constant = function(0);
  std::vector<std::pair<u64, u64>> basis;  // outputs, and the inputs that give them
  const auto reduced = [&](std::pair<u64, u64> row) {
    for (const auto& [output, input] : basis)
      if ((row.first ^ output) < row.first) row = {row.first ^ output, row.second ^ input};
    return row;
  };
  for (unsigned bit = 0; bit < bits; ++bit)
    basis.push_back(reduced({function(u64(1) << bit) ^ constant, u64(1) << bit}));
  return reduced({constant, 0}).second;
}

// A root, if each bit of the result changes with its own bit, and with none above.
u64 solve_from_low_bits(unsigned bits, const std::function<u64(u64)>& function) {
  u64 root = 0;
  for (unsigned bit = 0; bit < bits; ++bit) root |= function(root) & u64(1) << bit;
  return root;
}

// Of polynomials over GF(2).
Big common_divisor(Big a, Big b) {
  const auto terms = [](const Big& one) { return one == 0 ? 0 : mpz_sizeinbase(one.get_mpz_t(), 2); };
  for (; b != 0; std::swap(a, b))
    while (terms(a) >= terms(b)) a ^= b << (terms(a) - terms(b));
  return a;
}

// The text and then the CRC, in the order in which their bits are sent.
Big codeword_of(KnownPair pair, unsigned width, bool is_reflected) {
  Big word = 0;
  const auto append = [&](u64 value, unsigned bits) {
    for (unsigned i = 0; i < bits; ++i) word = word << 1 | (value >> (is_reflected ? i : bits - 1 - i) & 1);
  };
  for (const char byte : pair.text) append(u8(byte), 8);
  append(pair.digest, width);
  return word;
}

}  // namespace

std::vector<u64> starts_for(const hash::Hash& hash, KnownPair pair) {
  const auto bits = unsigned(8 * hash.seed_bytes);
  const auto miss = [&](u64 start) {
    return number_of(hash.reference(pair.text, (start - hash.default_start.value_or(0)) & ir::ones(bits))) ^
           pair.digest;
  };
  std::vector<u64> starts = {solve_from_low_bits(bits, miss),
                             solve_affine(bits, miss),
                             ir::ones(bits),
                             ~0u,
                             5381,
                             1234,
                             1337,
                             0x9747b28c,
                             0xdeadbeef,
                             0x12345678,
                             0xc70f6907,
                             0xe17a1465,
                             0x1234abcd,
                             0xbc9f1d34,
                             0x31415926,
                             0xabcd1234};
  for (u64 small = 0; small < 256; ++small) starts.push_back(small);
  std::erase_if(starts, [&](u64 start) { return start == hash.default_start.value_or(0) || miss(start) != 0; });
  return starts;
}

// The difference of two codewords of one length is a multiple of the polynomial, whatever the other parameters are.
std::vector<std::string> crcs_for(std::span<const KnownPair> pairs) {
  std::vector<std::string> found;
  const auto other =
      std::ranges::find_if(pairs, [&](KnownPair one) { return one.text.size() != pairs[0].text.size(); });
  const auto least_width = unsigned(std::bit_width(std::ranges::max(pairs, {}, &KnownPair::digest).digest));
  for (unsigned width = std::max(least_width, 1u); width <= round_up(least_width, 8u); ++width) {
    for (const bool is_reflected : {false, true}) {
      std::map<size_t, Big> first_by_length;
      Big divisor = 0;
      for (const KnownPair& pair : pairs) {
        const Big word = codeword_of(pair, width, is_reflected);
        divisor = common_divisor(word ^ first_by_length.try_emplace(pair.text.size(), word).first->second, divisor);
      }
      if ((divisor >> width) != 1) continue;
      hash::CrcModel crc{width, Big(divisor - (Big(1) << width)).get_ui(), 0, is_reflected, is_reflected};
      const auto miss = [&](KnownPair pair, u64 init) {
        return crc.init = init, number_of(hash::crc_of(crc).reference(pair.text, 0)) ^ pair.digest;
      };
      const auto mismatch = [&](u64 init) {
        return other == pairs.end() ? 0 : miss(pairs[0], init) ^ miss(*other, init);
      };
      const u64 ones = ir::ones(width);
      crc.xorout = miss(pairs[0], mismatch(0) == 0 ? 0 : mismatch(ones) == 0 ? ones : solve_affine(width, mismatch));
      found.push_back(hash::crc_of(crc).arguments);
    }
  }
  return found;
}

}  // namespace quern::targets
