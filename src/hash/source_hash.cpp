#include "hash/source_hash.h"

#include <algorithm>
#include <future>

#include "base/error.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "hash/by_length.h"
#include "lang/evaluator.h"
#include "lang/parser.h"
#include "lang/recorder.h"

namespace quern::hash {
namespace {

using LazySource = std::shared_future<lang::Source>;

Value record_steps(const lang::Source& source, const SymbolicBytes& text, const Start& start) {
  const auto step = [&](Value state, Value byte) { return lang::record_call(source, "step", {state, byte}); };
  const Value state = fold(text, 1, lang::record_call(source, "start", {start.seed}), step);
  return lang::record_call(source, "finish", {state, text.length().bytes});
}

Digest record(const lang::Source& source, size_t digest_bytes, const SymbolicBytes& text, const Start& start) {
  const auto text_word = [&](Value index) { return text.word(index); };
  const auto table_word = [&](Value index) { return load(constants_table, index + start.first_constant); };
  const auto record_one = [&](size_t bytes) {
    return lang::record(source, {bytes, text_word, table_word, start.seed, text.is_ascii});
  };
  return digest_of(by_length(source.name, text, source.reads_utf16 ? 2 : 1, record_one), digest_bytes);
}

Hash hash_of(std::string name, size_t digest_bytes, size_t seed_bytes, const LazySource& source) {
  Hash hash = small_hash(std::move(name), digest_bytes);
  hash.is_seeded = seed_bytes != 0;
  hash.seed_bytes = std::max<size_t>(seed_bytes, 4);
  hash.record = [=](const SymbolicBytes& text, const Start& start) {
    return record(source.get(), digest_bytes, text, start);
  };
  hash.reference = [=](std::string_view message, u64 seed) {
    return bytes_of_digest(lang::evaluate(source.get(), source.get().main, message, seed), digest_bytes);
  };
  hash.constants = [=] { return source.get().table_words; };
  return hash;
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
