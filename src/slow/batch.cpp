#include "slow/batch.h"

#include <algorithm>
#include <cstring>

#include "base/in_parallel.h"
#include "base/text.h"
#include "search/checked_launch.h"

namespace quern::slow {
namespace {

// A batch of mixed lengths goes as slowly as its longest, so those are kept apart.
constexpr std::array<size_t, 3> mixed_up_to = {20, 64, keyspace::longest_candidate};

void add_text(Words& texts, std::string_view text) {
  texts.push_back(u32(text.size()));
  for (size_t at = 0; at + 4 <= text.size(); at += 4) std::memcpy(&texts.emplace_back(), &text[at], 4);
  if (text.size() % 4 == 0) return;
  u32& last = texts.emplace_back();
  for (size_t at = text.size() / 4 * 4; at < text.size(); ++at) last |= u32(u8(text[at])) << at % 4 * 8;
}

void for_each_pair(const Batch& batch, const std::function<void(size_t pair)>& work) {
  constexpr size_t together = 64;
  in_parallel(divide_up<size_t>(batch.size(), together), [&](size_t k) {
    for (size_t pair = k * together; pair < std::min<size_t>(batch.size(), (k + 1) * together); ++pair) work(pair);
  });
}

// `passwords` is empty for the first.
void start_phase(Batch& batch, const std::vector<Bytes>& passwords) {
  const hash::NativeWork& work = batch.cost_class->scheme().native.value();
  const hash::Phase phase = work.phases(batch.cost_class->model.costs)[batch.phase];
  const size_t words = size_t(phase.input_words) * phase.rows;
  batch.input = std::make_shared<Words>(words * batch.size());
  batch.kept.resize(batch.size());
  for_each_pair(batch, [&](size_t pair) {
    batch.kept[pair] = work.start(passwords.empty() ? batch.password(pair) : passwords[pair], batch.salt(pair),
                                  batch.phase, std::span(*batch.input).subspan(pair * words, words));
  });
}

void confirm_hits(Batch& batch, const Words& pairs, const std::function<bool(u32 pair, const Bytes& digest)>& agrees,
                  References& references) {
  const CostClass& own = *batch.cost_class;
  std::vector<Bytes> digests(pairs.size());
  in_parallel(
      pairs.size(), [&](size_t k) { digests[k] = references.digest(batch.password(pairs[k]), batch.salt(pairs[k])); },
      references.threads_for(own.scratch_bytes));
  for (size_t k = 0; k < pairs.size(); ++k) {
    if (!agrees(pairs[k], digests[k])) throw DeviceError("it reported a hit that is none");
    if (const std::optional<u32> target = own.targets->find(own.groups[batch.salt_number(pairs[k])], digests[k]))
      batch.hits.push_back({batch.password(pairs[k]), digests[k], *target});
  }
}

}  // namespace

Bytes Batch::password(size_t pair) const {
  const u32* text = &(*texts)[(*pairs)[2 * pair]];
  const std::optional<hash::RecordedWork>& work = cost_class->scheme().recorded;
  if (work && work->reads_utf16) text += 1 + divide_up(*text, 4u);
  return {reinterpret_cast<const char*>(text + 1), *text};
}

Batches make_batches(const PairRange& range, u32 enough, const std::function<u32(size_t longest)>& max_pairs) {
  const hash::Scheme& scheme = range.cost_class->scheme();
  const size_t special_below = scheme.recorded ? scheme.recorded->specializes_below : 0;
  const bool reads_utf16 = scheme.recorded && scheme.recorded->reads_utf16;
  const Words& open = *range.open_salts;
  const auto texts = std::make_shared<Words>(1);
  std::vector<Words> by_length(1);
  Batches batches;
  u64 left = 0;
  for (const keyspace::Listing& listing : range.candidates) left += listing.count;
  texts->reserve(1 + 3 * left);
  size_t longest = 0;
  auto first = std::ranges::lower_bound(open, range.first_salt);
  u64 next_own = range.first_own;
  const auto add = [&](std::string_view candidate) {
    std::span<const u32> salts(std::exchange(first, open.begin()),
                               --left == 0 ? std::ranges::lower_bound(open, range.end_salt) : open.end());
    if (range.own_salts) salts = std::span(*range.own_salts).subspan(next_own++, 1);
    if (range.needless && range.needless(candidate)) return;
    if (!scheme.takes(candidate)) return void(batches.ruled_out += salts.size());
    const size_t place = texts->size(), kind = special_below != 0 ? candidate.size() : 0;
    if (reads_utf16) add_text(*texts, to_utf16le(candidate));
    add_text(*texts, candidate);
    longest = std::max<size_t>(longest, (*texts)[place]);
    if (kind >= by_length.size()) by_length.resize(kind + 1);
    Words& pairs = by_length[kind];
    if (pairs.empty())
      pairs.reserve(std::min<u64>(2 * (left + 1) * open.size(), 1 << 21));  // its pages come as they are used
    for (const u32 salt : salts) {
      pairs.push_back(u32(place));
      pairs.push_back(salt);
    }
  };
  for (const keyspace::Listing& listing : range.candidates) listing.visit_all(add);

  const auto add_batches = [&](Words pairs, size_t length, bool has_one_length) {
    for (const size_t most = size_t(2) * max_pairs(length); !pairs.empty();) {
      const auto own = std::make_shared<Words>(pairs.size() <= most
                                                   ? std::exchange(pairs, {})
                                                   : Words(&pairs[pairs.size() - most], pairs.data() + pairs.size()));
      if (!pairs.empty()) pairs.resize(pairs.size() - most);
      batches.all.push_back(std::make_shared<Batch>(Batch{range.cost_class, texts, own, length, has_one_length}));
      const auto stride = u32(1 + divide_up<size_t>(length, 4));
      if (has_one_length && open.size() == 1 && !range.own_salts && texts->size() == 1 + own->size() / 2 * stride)
        batches.all.back()->text_stride = stride;
      if (scheme.native) start_phase(*batches.all.back(), {});
    }
  };
  for (size_t length = 0; const size_t limit : mixed_up_to) {
    Words mixed;
    size_t lengths = 0, top = 0;
    for (; length <= limit && length < by_length.size(); ++length) {
      Words& pairs = by_length[length];
      if (length < special_below && pairs.size() / 2 >= enough) add_batches(std::exchange(pairs, {}), length, true);
      if (pairs.empty()) continue;
      mixed.insert(mixed.end(), pairs.begin(), pairs.end());
      std::tie(lengths, top) = std::pair(lengths + 1, length);
    }
    add_batches(std::move(mixed), special_below != 0 ? top : longest, lengths == 1 && top < special_below);
  }
  return batches;
}

hash::Pair record_pair(ir::Graph& graph, std::optional<std::pair<size_t, size_t>> lengths) {
  const auto text_in = [](size_t table, ir::Value first, const hash::Length& length) {
    return hash::SymbolicBytes(length, [=](ir::Value index) {
      return load(table, (first + index) & mask_of(less(index, (length.bytes + 3) >> 2)));
    });
  };
  const ir::Value row = row_index(graph), salt_bytes = input(graph, 3), stride = input(graph, 4);
  const ir::Value pair = select(stride, row.like(0), row * 2), place = load(0, pair) + row * stride;
  const hash::Length password = lengths
                                    ? hash::Length::exactly(graph, lengths->first)
                                    : hash::Length{load(1, place), input(graph, 2), 0, 2 * keyspace::longest_candidate};
  const hash::Length salt = lengths ? hash::Length::exactly(graph, lengths->second)
                                    : hash::Length{salt_bytes, salt_bytes, 0, hash::longest_salt};
  return {text_in(1, place + 1, password), text_in(2, load(0, pair + 1) * ((salt.bytes + 3) >> 2) + 1, salt)};
}

bool take_result(Batch& batch, const Words& result, size_t stride, const std::function<std::optional<Audit>()>& audit,
                 References& references) {
  const CostClass& own = *batch.cost_class;
  std::vector<Bytes> digests;
  if (const std::optional<hash::NativeWork>& work = own.scheme().native) {
    const size_t words = result.size() / batch.size();
    digests.resize(batch.size());
    for_each_pair(batch, [&](size_t pair) {
      digests[pair] =
          work->finish(batch.kept[pair], batch.salt(pair), batch.phase, std::span(result).subspan(pair * words, words));
    });
    if (++batch.phase < work->phases(own.model.costs).size()) {
      start_phase(batch, digests);
      return false;
    }
  }
  const auto print_at = [&](u32 pair) { return own.print_of(batch.salt_number(pair), &result[pair], stride); };
  const auto agrees = [&](u32 pair, const Bytes& digest) {
    return digests.empty() ? print_at(pair) == own.print_of(batch.salt_number(pair), digest) : digests[pair] == digest;
  };
  Words likely;
  for (u32 pair = 0; pair < batch.size(); ++pair)
    if (digests.empty() ? own.prints.contains(print_at(pair))
                        : own.targets->find(own.groups[batch.salt_number(pair)], digests[pair]).has_value())
      likely.push_back(pair);
  if (const std::optional<Audit> known = audit()) search::check_known_answer(agrees(known->pair, known->digest));
  confirm_hits(batch, likely, agrees, references);
  return true;
}

}  // namespace quern::slow
