#include "hash/hash.h"

#include <fmt/format.h>

#include "hash/md5.h"
#include "hash/sha1.h"
#include "hash/sha256.h"
#include "support/error.h"
#include "support/gcrypt.h"
#include "support/text.h"

namespace quern {
namespace {

template <class Definition, class W>
void compress(std::span<W> state, std::span<const W> block) {
  std::array<W, Definition::initial.size()> words{};
  std::array<W, block_words> message{};
  std::ranges::copy(state, words.begin());
  std::ranges::copy(block, message.begin());
  Definition::compress(words, message);
  std::ranges::copy(words, state.begin());
}

template <class Definition>
Bytes by_libgcrypt(std::string_view message) {
  static const int algorithm = gcrypt_algorithm(Definition::name);
  return gcrypt_digest(algorithm, message);
}

template <class Definition>
constexpr Hash built_in(std::string_view hashcat_mode) {
  return {Definition::name,           hashcat_mode,
          Definition::byte_order,     Definition::initial,
          compress<Definition, Word>, compress<Definition, u32>,
          by_libgcrypt<Definition>};
}

constexpr std::array registry = {
    built_in<Md5>("0"),
    built_in<Sha1>("100"),
    built_in<Sha256>("1400"),
};

unsigned shift_of(size_t byte, std::endian order) {
  return 8 * unsigned(order == std::endian::big ? 3 - byte % 4 : byte % 4);
}

}  // namespace

Words Hash::to_words(std::string_view bytes) const {
  Words words(divide_up<size_t>(bytes.size(), 4));
  for (size_t i = 0; i < bytes.size(); ++i) words[i / 4] |= u32(u8(bytes[i])) << shift_of(i, byte_order);
  return words;
}

Bytes Hash::to_bytes(std::span<const u32> words) const {
  Bytes bytes(words.size_bytes(), '\0');
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = char(words[i / 4] >> shift_of(i, byte_order));
  return bytes;
}

Words Hash::padded(std::string_view message) const {
  Words words = to_words(Bytes(message) + '\x80');
  words.resize(blocks_of(message.size()) * block_words);
  const u64 bits = 8 * u64(message.size());
  const bool big = byte_order == std::endian::big;
  words[words.size() - (big ? 1 : 2)] = u32(bits);
  words[words.size() - (big ? 2 : 1)] = u32(bits >> 32);
  return words;
}

std::vector<Word> Hash::start(Graph& graph) const {
  std::vector<Word> state;
  for (const u32 word : initial) state.push_back(constant(graph, word));
  return state;
}

std::vector<Word> Hash::digest(std::span<const Word> padded_message) const {
  std::vector<Word> state = start(padded_message[0].graph());
  for (size_t i = 0; i < padded_message.size(); i += block_words) record(state, padded_message.subspan(i, block_words));
  return state;
}

Bytes Hash::digest(std::string_view message) const {
  Words state(initial.begin(), initial.end());
  const Words words = padded(message);
  for (size_t i = 0; i < words.size(); i += block_words) compute(state, std::span(words).subspan(i, block_words));
  return to_bytes(state);
}

std::span<const Hash> all_hashes() { return registry; }

const Hash& find_hash(std::string_view name) {
  std::string plain = ascii_lower(name);
  if (plain.starts_with("sha-")) plain.erase(3, 1);
  std::vector<std::string_view> known;
  for (const Hash& hash : registry) {
    if (plain == hash.name || plain == hash.hashcat_mode) return hash;
    known.push_back(hash.name);
  }
  throw Error("unknown hash '{}'; choose from {}", printable(name), fmt::join(known, ", "));
}

Bytes parse_digest(std::string_view text, const Hash& hash) {
  std::string_view digits = trim_spaces(text);
  digits = digits.substr(0, digits.find_first_of(" \t"));
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  if (digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
    throw Error("'{}' is not a digest: it should be {} hex digits", printable(text), 2 * hash.digest_bytes());
  if (digits.size() != 2 * hash.digest_bytes())
    throw Error("'{}' has {} hex digits, but {} has {}; check the digest, or choose its hash with -m", printable(text),
                digits.size(), hash.name, 2 * hash.digest_bytes());
  return from_hex(digits).value_or("");
}

}  // namespace quern
