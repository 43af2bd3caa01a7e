// The checkpoint format. docs/formats.md describes it.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "runner/interval_set.h"

namespace quern::runner {

// How a job was started, so that `quern resume` can start it again.
struct Invocation {
  std::string folder;
  std::vector<std::string> arguments;
};

// How much of a hit log belongs to a checkpoint. Whatever follows is from work that was never counted.
struct LogMark {
  u64 bytes = 0;
  u64 fnv1a = 0xcbf29ce484222325;

  void advance(std::string_view appended);
  bool operator==(const LogMark&) const = default;
};

struct Checkpoint {
  Bytes identity{};
  Invocation invocation{};
  u64 seed = 0;
  double seconds = 0;
  Big size = 0;
  IntervalSet done{};
  LogMark hits{};
  Bytes state{};
};

class NewerCheckpoint : public Error {
 public:
  using Error::Error;
};

Bytes encode(const Checkpoint& checkpoint);
// Throws NewerCheckpoint for a sound one that this version cannot read, and Error for a damaged one.
Checkpoint decode_checkpoint(std::string_view bytes);

}  // namespace quern::runner
