// The file of a run's witnesses. docs/formats.md describes it.
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "tf/witness.h"

namespace quern::tf {

// A file that proves nothing, as opposed to one that cannot be read.
class BadWitnesses : public Error {
 public:
  using Error::Error;
};

struct WitnessFile {
  WitnessRule rule;
  std::vector<Big> witnesses;  // from the least

  // Such as "136279841-74-75.tf". That of a part names its k and its shard too.
  std::string name() const;
  std::string text() const;
};

// Checks every witness, but not whether there are enough. Throws BadWitnesses, or an Error for a later version.
WitnessFile parse_witnesses(std::string_view text);
WitnessFile read_witnesses(const Path& path);

// By its name or its first line.
bool is_witness_file(const Path& path);

}  // namespace quern::tf
