#include "hash/source_hash.h"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>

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
Value by_length(const std::string& name, const SymbolicBytes& text, size_t unit_bytes,
                const std::function<Value(size_t bytes)>& record_one) {
  const Length& length = text.length();
  const size_t nodes_before = text.graph().size();
  Value value;
  for (size_t bytes = length.shortest; bytes <= length.longest; bytes += unit_bytes) {
    const Value own = record_one(bytes);
    value = bytes == length.shortest ? own : select(resize(equal(length.bytes, bytes), own.width()), own, value);
    if (text.graph().size() - nodes_before > max_nodes)
      throw Error("{} makes a kernel of over {} operations for texts of up to {} bytes", name, max_nodes,
                  length.longest);
  }
  return value;
}

Digest record(const lang::Source& source, size_t digest_bytes, const SymbolicBytes& text, const Start& start) {
  const auto text_word = [&](Value index) { return text.word(index); };
  const auto table_word = [&](Value index) { return load(constants_table, index + start.first_constant); };
  const auto record_one = [&](size_t bytes) {
    return lang::record(source, {bytes, text_word, table_word, start.seed, text.is_ascii});
  };
  return digest_of(by_length(source.name, text, source.reads_utf16 ? 2 : 1, record_one), digest_bytes);
}

Bytes bytes_of_digest(u64 value, size_t digest_bytes) {
  return to_little_endian({__builtin_bswap32(u32(value >> 32)), __builtin_bswap32(u32(value))})
      .substr(8 - digest_bytes);
}

// A function of the caller's, and its trace for each length that has come up.
class Traces {
 public:
  explicit Traces(v1::HashFunction function) : function_(std::move(function)) {
    if (function_.bits < 1 || function_.bits > 64)
      throw Error("a digest may have 1 to 64 bits, not {}", function_.bits);
    if (!function_.compute || !function_.trace) throw Error("a HashFunction needs both `compute` and `trace`");
    for (const size_t length : {0u, 1u, 2u, 3u, 4u, 5u, 6u, 7u, 8u, 13u}) {
      const Words& tables = of(length).table_words;
      if (!place_of(tables)) constants.insert(constants.end(), tables.begin(), tables.end());
    }
  }

  size_t digest_bytes() const { return divide_up<size_t>(function_.bits, 8); }

  Digest record(const SymbolicBytes& text, const Start& start) {
    const auto text_word = [&](Value index) { return text.word(index); };
    const auto record_one = [&](size_t bytes) {
      const lang::Source& source = of(bytes);
      const std::optional<size_t> place = place_of(source.table_words);
      const auto table_word = [&](Value index) {
        if (place) return load(constants_table, index + (start.first_constant + *place));
        Value entry = index.like(0);  // a launch brings only the tables that were known at the start
        for (size_t i = 0; i < source.table_words.size(); ++i)
          entry = select(equal(index, i), index.like(source.table_words[i]), entry);
        return entry;
      };
      return resize(lang::record(source, {bytes, text_word, table_word, start.seed, text.is_ascii}),
                    function_.bits > 32 ? 64 : 32);
    };
    return digest_of(by_length(function_.name, text, 1, record_one), digest_bytes());
  }

  // A device that runs a wrong trace would otherwise get the blame.
  Bytes reference(std::string_view text) {
    const u64 value = calling([&] { return function_.compute(text); });
    if (const lang::Source* source = known(text.size())) compare(*source, text, value);
    return bytes_of_digest(value, digest_bytes());
  }

  Words constants;

 private:
  // The runner saves its job after an Error, but after nothing else.
  template <class Call>
  static std::invoke_result_t<Call> calling(Call call) {
    try {
      return call();
    } catch (const std::exception& error) {
      throw Error("{}", error.what());
    }
  }

  std::optional<size_t> place_of(const Words& tables) const {
    const auto found = std::search(constants.begin(), constants.end(), tables.begin(), tables.end());
    return found != constants.end() || tables.empty() ? std::optional(size_t(found - constants.begin())) : std::nullopt;
  }

  void compare(const lang::Source& source, std::string_view text, u64 value) const {
    if (const u64 traced = lang::evaluate(source, source.main, text, 0); traced != value)
      throw Error("{} disagrees with its trace on the text '{}': it gives {:#x}, and the trace {:#x}", function_.name,
                  printable(text), value, traced);
  }

  const lang::Source* known(size_t length) {
    const std::lock_guard lock(mutex_);
    const auto found = sources_.find(length);
    return found != sources_.end() ? &found->second : nullptr;
  }

  // The caller's code may need a lock of its own, so it runs without ours.
  const lang::Source& of(size_t length) {
    if (const lang::Source* source = known(length)) return *source;
    const v1::HashFunction::Trace trace = calling([&] { return function_.trace(length); });
    lang::Source source = lang::parse("the trace of " + function_.name + ".c", trace.source);
    if (source.is_seeded || source.reads_utf16) throw Error("a trace takes bytes, and no seed");
    for (const auto& [text, value] : trace.samples) compare(source, text, value);
    const std::lock_guard lock(mutex_);
    return sources_.try_emplace(length, std::move(source)).first->second;
  }

  const v1::HashFunction function_;
  std::mutex mutex_;
  std::map<size_t, lang::Source> sources_;
};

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
                return bytes_of_digest(lang::evaluate(source.get(), source.get().main, message, seed), digest_bytes);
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

Hash hash_from_traces(v1::HashFunction function) {
  const std::string name =
      "source-" + to_hex(checksum(fmt::format("{} {}", function.bits, function.identity))).substr(0, 16);
  const auto traces = std::make_shared<Traces>(std::move(function));
  Hash hash = hash_of(name, traces->digest_bytes(), 0, {});
  hash.record = [=](const SymbolicBytes& text, const Start& start) { return traces->record(text, start); };
  hash.reference = [=](std::string_view message, u64) { return traces->reference(message); };
  hash.constants = [=] { return traces->constants; };
  return hash;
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
