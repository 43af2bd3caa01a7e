#include "hash/traced_hash.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "hash/by_length.h"
#include "lang/evaluator.h"
#include "lang/parser.h"
#include "lang/recorder.h"

namespace quern::hash {
namespace {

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

}  // namespace

Hash hash_from_traces(v1::HashFunction function) {
  const std::string name =
      "source-" + to_hex(checksum(fmt::format("{} {}", function.bits, function.identity))).substr(0, 16);
  const auto traces = std::make_shared<Traces>(std::move(function));
  Hash hash = small_hash(name, traces->digest_bytes());
  hash.record = [=](const SymbolicBytes& text, const Start& start) { return traces->record(text, start); };
  hash.reference = [=](std::string_view message, u64) { return traces->reference(message); };
  hash.constants = [=] { return traces->constants; };
  return hash;
}

}  // namespace quern::hash
