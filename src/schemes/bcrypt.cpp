// bcrypt (Provos and Mazieres, 1999), and the schemes that hash the password first, since bcrypt reads only 72 bytes.
#include <cmath>

#include "base/big.h"
#include "base/text.h"
#include "hash/references.h"
#include "schemes/catalog.h"
#include "schemes/libxcrypt.h"

namespace quern::schemes {
namespace {

// A Blowfish state is two spare words, which align the rest, the P-array and the four S-boxes. An input is the key, the
// salt, and a change to the first expansion's key.
constexpr size_t p_array = 2, s_boxes = 20, blowfish_words = 1044, key_words = 18, bcrypt_input_words = 23;

// The first state is the hexadecimal digits of pi, here by Machin's formula. The text that bcrypt encrypts follows it.
Words blowfish_constants() {
  constexpr size_t guard_bits = 64, bits = 32 * (blowfish_words - p_array) + guard_bits;
  const auto arctangent_of_inverse = [](u32 x) {
    Big sum = 0;
    long odd = 1;
    for (Big power = (Big(1) << bits) / x; power != 0; power /= x * x, odd = odd > 0 ? -odd - 2 : 2 - odd)
      sum += power / odd;
    return sum;
  };
  Big pi = (16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239)) >> guard_bits;
  Words words(blowfish_words);
  for (size_t i = blowfish_words; i-- > p_array;) words[i] = u32(take_digit(pi, u64(1) << 32));
  for (const u32 word : from_little_endian("OrpheanBeholderScryDoubt")) words.push_back(__builtin_bswap32(word));
  return words;
}

// Each round waits for its table lookups, so a core has time for several hashes. Their states lie end to end.
template <size_t Hashes>
struct Blowfish {
  u32* states;
  std::array<u32, Hashes> left{}, right{};

  [[gnu::always_inline]] void encrypt() {
#pragma GCC unroll 4
    for (size_t k = 0; k < Hashes; ++k) left[k] ^= states[k * blowfish_words + p_array];
#pragma GCC unroll 17
    for (size_t round = 1; round <= 17; ++round) {
#pragma GCC unroll 4
      for (size_t k = 0; k < Hashes; ++k) {
        const u32 *const state = states + k * blowfish_words, *const s = state + s_boxes;
        const size_t x = left[k];
        const u32 mixed =
            round == 17 ? 0 : ((s[x >> 24] + s[256 + (x >> 16 & 255)]) ^ s[512 + (x >> 8 & 255)]) + s[768 + (x & 255)];
        left[k] = right[k] ^ state[p_array + round] ^ mixed;
        right[k] = u32(x);
      }
    }
  }

  template <bool HasSalt>
  static void expand(u32* states, const u32* inputs, bool salt_is_key) {
    for (size_t k = 0; k < Hashes; ++k)
      for (size_t i = 0; i < key_words; ++i)
        states[k * blowfish_words + p_array + i] ^=
            inputs[k * bcrypt_input_words + (salt_is_key ? key_words + i % 4 : i)];
    Blowfish all{states};
    for (size_t at = p_array; at < blowfish_words; at += 2) {
#pragma GCC unroll 4
      for (size_t k = 0; k < (HasSalt ? Hashes : 0); ++k) {
        const u32* const salt = inputs + k * bcrypt_input_words + key_words + (at - p_array) % 4;
        all.left[k] ^= salt[0];
        all.right[k] ^= salt[1];
      }
      all.encrypt();
#pragma GCC unroll 4
      for (size_t k = 0; k < Hashes; ++k) {
        states[k * blowfish_words + at] = all.left[k];
        states[k * blowfish_words + at + 1] = all.right[k];
      }
    }
  }

  static void run(const ir::Native::Call& call, size_t row) {
    const std::span<const u32> constants = call.tables[hash::constants_table];
    const u32* const inputs = &call.tables[0][row * bcrypt_input_words];
    u32* const states = call.scratch + row * blowfish_words;
    const u32 first = call.inputs[0], end = first + call.inputs[1];
    for (size_t k = 0; first == 0 && k < Hashes; ++k) {
      std::copy_n(constants.begin(), blowfish_words, states + k * blowfish_words);
      states[k * blowfish_words + p_array] ^= inputs[(k + 1) * bcrypt_input_words - 1];
    }
    if (first == 0) expand<true>(states, inputs, false);
    for (u32 half = 2 * std::max(first, 1u); half < 2 * end; ++half) expand<false>(states, inputs, half % 2 != 0);
    for (size_t i = 0; end == call.inputs[2] && i < 3 * Hashes; ++i) {
      const u32* const text = &constants[blowfish_words + 2 * (i % 3)];
      Blowfish<1> one{states + i / 3 * blowfish_words, {text[0]}, {text[1]}};
      for (int pass = 0; pass < 64; ++pass) one.encrypt();
      std::ranges::copy(std::array{one.left[0], one.right[0]}, call.state + 6 * row + 2 * i);
    }
  }
};

ir::Native bcrypt_loop() {
  const auto for_gpu = [](const gpu::GpuLimits& limits) {
    const char* const text =
#include "schemes/bcrypt.cl.inc"
        ;
    if (limits.dialect != gpu::Dialect::cuda)
      return ir::Native::Source{text, 8, 8, limits.dialect == gpu::Dialect::opencl ? 2u : 6u};
    const u32 warps = limits.max_shared_bytes >> 15;
    return ir::Native::Source{text, 32 * warps, 8 * warps, 2, warps << 15};
  };
  const auto on_host = [](const ir::Native::Call& call) {
    constexpr std::array runs = {Blowfish<1>::run, Blowfish<2>::run, Blowfish<3>::run, Blowfish<4>::run};
    for (size_t row = call.first_row; row < call.end_row; row += runs.size())
      runs[std::min(runs.size(), call.end_row - row) - 1](call, row);
  };
  return {for_gpu, on_host, 4};
}

// $2x$ is for hashes from a version that extended the sign of each byte. $2a$ changes one bit for the keys with such
// bytes on which that fault had no effect, since the faulty hashes of other keys are the same.
void fill_bcrypt_input(std::string_view key, const Salt& salt, std::span<u32> input) {
  bool has_high_bytes = false, is_affected = false;
  for (size_t i = 0; i < key_words; ++i) {
    u32 sound = 0, faulty = 0;
    for (size_t k = 0; k < 4; ++k) {
      const size_t at = (4 * i + k) % (key.size() + 1);
      const u32 byte = at < key.size() ? u8(key[at]) : 0;
      sound = sound << 8 | byte;
      faulty = faulty << 8 | byte | (byte >= 128 ? ~0xffu : 0);
      has_high_bytes |= k != 0 && byte >= 128;
    }
    is_affected |= sound != faulty;
    input[i] = salt.costs[1] == 'x' ? faulty : sound;
  }
  for (size_t i = key_words; const u32 word : from_little_endian(salt.bytes)) input[i++] = __builtin_bswap32(word);
  input.back() = salt.costs[1] == 'a' && has_high_bytes && !is_affected ? 1u << 16 : 0;
}

std::string objection_to_bcrypt(const Salt& salt) {
  if (salt.costs[0] < 4 || salt.costs[0] > 31) return "its cost should be from 4 to 31";
  if (std::string_view("abxy").find(char(salt.costs[1])) == std::string_view::npos)
    return "it should be $2a$, $2b$, $2x$ or $2y$";
  return salt.bytes.size() != 16 ? "its salt should have 16 bytes" : "";
}

using Prehash = Bytes (*)(std::string_view password, const Salt& salt);

Scheme bcrypt_with(std::string name, std::vector<Form> forms, Prehash key_of) {
  static const auto& loop = *new auto(std::make_shared<const ir::Native>(bcrypt_loop()));
  const auto phases = [](const Costs& costs) {
    return std::vector<hash::Phase>{
        {{(1u << costs[0]) + 1}, (1u << costs[0]) + 1, bcrypt_input_words, 6, blowfish_words}};
  };
  const auto start = [key_of](std::string_view password, const Salt& salt, size_t, std::span<u32> input) {
    fill_bcrypt_input(key_of(password, salt), salt, input);
    return Bytes();
  };
  const auto finish = [](const Bytes&, const Salt& salt, size_t, std::span<const u32> result) {
    return salt.scheme->hash->to_bytes(result).substr(0, salt.key_bytes);
  };
  const auto reference = [key_of](std::string_view password, const Salt& salt) {
    return by_libxcrypt(key_of(password, salt), {salt.bytes, &all_schemes().front(), {salt.costs[0], salt.costs[1]}});
  };
  return {.name = std::move(name),
          .hash = hash::hash_named("sha256"),
          .forms = std::move(forms),
          .cost_names = {"cost", "variant", "version"},
          .usual = {12, 'b'},
          .cheapest = {4, 'b'},
          .usual_salt_bytes = 16,
          .key_bytes = 23,
          .objection = objection_to_bcrypt,
          .reference = reference,
          .seconds = [](const Salt& salt) { return std::ldexp(6e-5, int(salt.costs[0])); },
          .native = {{loop, phases, start, finish, blowfish_constants}}};
}

Bytes django_key(std::string_view password, const Salt& salt) {
  return to_hex(salt.scheme->hash->reference(password, 0));
}

Bytes wordpress_key(std::string_view password, const Salt&) {
  return to_base64(reference_hmac(*hash::hash_named("sha384"), "wp-sha384", password));
}

Bytes passlib_key(std::string_view password, const Salt& salt) {
  const hash::Hash& sha256 = *salt.scheme->hash;
  return to_base64(salt.costs[2] == 1 ? sha256.reference(password, 0)
                                      : reference_hmac(sha256, to_bcrypt64(salt.bytes), password));
}

}  // namespace

void add_bcrypt(std::vector<Scheme>& all) {
  const std::string plain = "$2<variant char 1>$<cost decimal 2>$<salt bcrypt64 22><digest bcrypt64>";
  all.push_back(bcrypt_with("bcrypt", {{plain, "3200"}, {"bcrypt$" + plain}},
                            [](std::string_view password, const Salt&) { return Bytes(password.substr(0, 72)); }));
  all.back().takes_zero_bytes = false;
  all.push_back(bcrypt_with("bcrypt-sha256", {{"bcrypt_sha256$" + plain}, {plain, "30600", {}, true}}, django_key));
  all.push_back(bcrypt_with("wordpress", {{"$wp" + plain, "35500 wp", Costs{10, 'y'}}}, wordpress_key));
  all.push_back(bcrypt_with(
      "passlib-bcrypt-sha256",
      {{"$bcrypt-sha256$v=2,t=2<variant char 1>,r=<cost>$<salt bcrypt64>$<digest bcrypt64>", "30601"},
       {"$bcrypt-sha256$2<variant char 1>,<cost>$<salt bcrypt64>$<digest bcrypt64>", "", Costs{12, 'b', 1}}},
      passlib_key));
}

}  // namespace quern::schemes
