#include "rainbow/check.h"

#include <mutex>
#include <random>

#include "base/in_parallel.h"

namespace quern::rainbow {
namespace {

std::optional<std::string> beyond_the_texts(const TableFile& table, u64 number, Chain chain) {
  const u64 texts = table.spec().keyspace->size();
  if (chain.start < texts && chain.end < texts) return std::nullopt;
  return fmt::format("chain {} goes from {} to {}, but there are only {} texts", number, chain.start, chain.end, texts);
}

std::optional<std::string> recompute(const TableFile& table, const TableFile::Reader& reader, u64 number) {
  Chain chain{};
  reader.read(number, {&chain, 1});
  if (auto problem = beyond_the_texts(table, number, chain)) return problem;
  const u64 end = table.spec().keyspace->end_of(table.spec().chain_from(chain.start));
  if (end == chain.end) return std::nullopt;
  return fmt::format(
      "chain {} starts at {} and should end at {}, not {}; it is damaged, or its name or charset is wrong", number,
      chain.start, end, chain.end);
}

TableVerdict read_through(const TableFile& table, const TableFile::Reader& reader, std::optional<u64>& first_disorder) {
  TableVerdict verdict;
  std::vector<Chain> chains;
  u64 last_end = 0;
  for (u64 number = 0; number < table.spec().chains;) {
    chains.resize(std::min<u64>(table.spec().chains - number, 1 << 16));
    reader.read(number, chains);
    for (const Chain& chain : chains) {
      if (auto problem = beyond_the_texts(table, number, chain)) return {std::move(problem)};
      if (chain.end < last_end && !first_disorder) first_disorder = number;
      verdict.is_perfect &= number++ == 0 || chain.end > last_end;
      last_end = chain.end;
    }
  }
  return verdict;
}

}  // namespace

std::optional<std::string> check_chain(const TableFile& table, u64 number) {
  return recompute(table, TableFile::Reader(table), number);
}

TableVerdict check_table(const TableFile& table, std::optional<u64> samples, u64 seed) {
  const TableSpec& spec = table.spec();
  const TableFile::Reader reader(table);
  std::optional<u64> first_disorder;
  TableVerdict verdict = read_through(table, reader, first_disorder);
  if (verdict.problem) return verdict;

  // One from each of as many equal stretches, so that no long run of bad chains is missed.
  verdict.recomputed = std::min(spec.chains, samples.value_or(std::clamp<u64>(5000000 / spec.length, 16, 100000)));
  const auto stretch = [&](u64 k) { return u64(__uint128_t(spec.chains) * k / verdict.recomputed); };
  std::mutex mutex;
  std::mt19937_64 random(seed);
  const u64 phase = random();
  u64 first_wrong = ~u64(0);
  in_parallel(verdict.recomputed, [&](u64 k) {
    const u64 number = stretch(k) + (phase * (2 * k + 1) >> 8) % (stretch(k + 1) - stretch(k));
    std::optional<std::string> problem = recompute(table, reader, number);
    const std::lock_guard lock(mutex);
    if (problem && number < first_wrong) std::tie(first_wrong, verdict.problem) = std::pair(number, std::move(problem));
  });
  if (!verdict.problem && first_disorder)
    verdict.problem = fmt::format("it is not sorted, from chain {} on; `quern table sort` sorts it", *first_disorder);
  return verdict;
}

}  // namespace quern::rainbow
