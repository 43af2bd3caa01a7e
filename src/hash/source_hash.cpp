#include "hash/source_hash.h"

#include <future>

#include "base/error.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "lang/evaluator.h"
#include "lang/parser.h"
#include "lang/recorder.h"

namespace quern::hash {
namespace {

using LazySource = std::shared_future<lang::Source>;

// Compilers take minutes over more.
constexpr size_t max_nodes = 1000000;

Digest digest_of(Value value, size_t bytes) {
  if (bytes <= 4) return {{resize(value, 32) << (32 - 8 * bytes)}, std::endian::big, bytes};
  value = value << (64 - 8 * bytes);
  return {{resize(value >> 32, 32), resize(value, 32)}, std::endian::big, bytes};
}

Value record_steps(const lang::Source& source, const SymbolicBytes& text, const Start& start) {
  const auto step = [&](Value state, Value byte) { return lang::record_call(source, "step", {state, byte}); };
  const Value state = fold(text, 1, lang::record_call(source, "start", {start.seed}), step);
  return lang::record_call(source, "finish", {state, text.length().bytes});
}

// A function is recorded for each length that the text may have. What those share is computed once.
Digest record(const lang::Source& source, size_t digest_bytes, const SymbolicBytes& text, const Start& start) {
  const Length& length = text.length();
  const size_t nodes_before = text.graph().size();
  const auto text_word = [&](Value index) { return text.word(index); };
  const auto table_word = [&](Value index) { return load(constants_table, index + start.first_constant); };
  Value value;
  for (size_t bytes = length.shortest; bytes <= length.longest; bytes += source.reads_utf16 ? 2 : 1) {
    const Value own = lang::record(source, {bytes, text_word, table_word, start.seed, text.is_ascii});
    value = bytes == length.shortest ? own : select(resize(equal(length.bytes, bytes), own.width()), own, value);
    if (text.graph().size() - nodes_before > max_nodes)
      throw Error("{} makes a kernel of over {} operations for texts of up to {} bytes", source.name, max_nodes,
                  length.longest);
  }
  return digest_of(value, digest_bytes);
}

Hash hash_of(std::string name, size_t digest_bytes, size_t seed_bytes, const LazySource& source) {
  return {.name = std::move(name),
          .digest_bytes = digest_bytes,
          .block_bytes = 0,
          .word_bits = 32,
          .byte_order = std::endian::big,
          .is_seeded = seed_bytes != 0,
          .reads_utf16 = false,
          .record = [=](const SymbolicBytes& text,
                        const Start& start) { return record(source.get(), digest_bytes, text, start); },
          .reference =
              [=](std::string_view message, u64 seed) {
                const u64 value = lang::evaluate(source.get(), source.get().main, message, seed);
                return to_little_endian({__builtin_bswap32(u32(value >> 32)), __builtin_bswap32(u32(value))})
                    .substr(8 - digest_bytes);
              },
          .constants = [=] { return source.get().table_words; },
          .seed_bytes = std::max<size_t>(seed_bytes, 4)};
}

}  // namespace

const Hash& hash_from_source(const std::string& file_name, std::string_view as_saved, const std::string& function) {
  std::string text;
  for (size_t i = 0; i < as_saved.size(); ++i)  // a lone CR ends a comment too, as it does for a C compiler
    if (!as_saved.substr(i).starts_with("\r\n")) text += as_saved[i] == '\r' ? '\n' : as_saved[i];
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const LazySource source = std::async(std::launch::deferred, lang::parse, file_name, text, function);
  const size_t digest_bytes = source.get().main.result.bits / 8;
  const size_t seed_bytes =
      source.get().is_seeded ? source.get().variables[source.get().main.variables[0]].bits / 8 : 0;
  Hash hash = hash_of("source-" + to_hex(checksum(text + function)).substr(0, 16), digest_bytes, seed_bytes, source);
  hash.reads_utf16 = source.get().reads_utf16;
  // A loop that the bytes could keep going for ever is better refused now than in the middle of a search.
  for (const size_t length : {0u, 1u, 13u}) {
    ir::Graph graph;
    hash.digest(SymbolicBytes(Length::exactly(graph, hash.reads_utf16 ? 2 * length : length),
                              [](Value index) { return load(0, index); }));
  }
  return keep(std::move(hash));
}

Hash hash_of(const NameSource& one) {
  const LazySource source = std::async(std::launch::deferred, [one] { return lang::parse(one.name, one.text()); });
  Hash hash = hash_of(one.name, one.digest_bytes, one.is_seeded || one.default_start ? one.digest_bytes : 0, source);
  std::tie(hash.is_seeded, hash.is_stepwise, hash.default_start) =
      std::tie(one.is_seeded, one.is_stepwise, one.default_start);
  if (!one.is_stepwise) return hash;
  hash.constants = nullptr;
  hash.record = [source, bytes = one.digest_bytes](const SymbolicBytes& text, const Start& start) {
    return digest_of(record_steps(source.get(), text, start), bytes);
  };
  return hash;
}

std::span<const Hash> name_hashes() {
  static const auto& all = *new std::vector<Hash>([] {
    std::vector<Hash> hashes;
    for (const NameSource& one : name_sources()) hashes.push_back(hash_of(one));
    return hashes;
  }());
  return all;
}

}  // namespace quern::hash
