// The host's share of a slow search: making pairs into batches, and checking what a device made of them. All of it runs
// on other threads than the runner's.
#pragma once

#include "keyspace/mask.h"
#include "slow/cost_class.h"
#include "slow/memory.h"
#include "targets/find_hit.h"

namespace quern::slow {

// Some candidates, each with all the open salts of a class, except at the two ends.
struct PairRange {
  std::shared_ptr<const CostClass> cost_class;
  std::shared_ptr<const Words> open_salts;
  std::vector<keyspace::Listing> candidates;
  u32 first_salt, end_salt;  // of the first candidate, and of the last
  // As in a PairStretch.
  std::shared_ptr<const Words> own_salts{};
  u64 first_own = 0;
  std::function<bool(std::string_view candidate)> needless{};
};

// Pairs that go through the same launches. A pair is a row, or as many as its hash has lanes.
struct Batch {
  std::shared_ptr<const CostClass> cost_class;
  std::shared_ptr<const Words> texts;  // a zero, and then each candidate's length and words
  std::shared_ptr<Words> pairs;        // each is the place of a text, and the number of a salt
  size_t longest;
  bool has_one_length;
  // If not 0, the pairs are all the texts, each of this many words, with one salt. A device then needs only the first
  // pair, which spares much of the time that uploads take.
  u32 text_stride = 0;

  // For native work.
  size_t phase = 0;
  std::shared_ptr<Words> input{};
  std::vector<Bytes> kept{};

  std::vector<targets::FindHit> hits{};

  u32 size() const { return u32(pairs->size() / 2); }
  Bytes password(size_t pair) const;
  u32 salt_number(size_t pair) const { return (*pairs)[2 * pair + 1]; }
  hash::Salt salt(size_t pair) const { return cost_class->salt(salt_number(pair)); }
};

struct Batches {
  std::vector<std::shared_ptr<Batch>> all;
  u64 ruled_out = 0;  // pairs whose candidate the scheme does not take
};

// A length gets a batch of its own if it has `enough` pairs. No batch has more than `max_pairs` gives for its longest.
Batches make_batches(const PairRange& range, u32 enough, const std::function<u32(size_t longest)>& max_pairs);

// What a recorded kernel reads of the pairs, the texts and the salts, which are its first three tables. Inputs 2 and 3
// are the longest password's length and the salts'. With `lengths`, those are constants. Input 4 is the text stride.
hash::Pair record_pair(ir::Graph& graph, std::optional<std::pair<size_t, size_t>> lengths = {});

// One pair that the host computes too.
struct Audit {
  u32 pair;
  Bytes digest;
  double seconds;
};

// Takes a device's result, in which a recorded digest's words are `stride` apart. It starts the next phase and returns
// false, or else finds and confirms the hits. A wrong result is a DeviceError.
bool take_result(Batch& batch, const Words& result, size_t stride, const std::function<std::optional<Audit>()>& audit,
                 References& references);

}  // namespace quern::slow
