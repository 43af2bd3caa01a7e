// The residues that a test keeps for its proof, a file each. docs/formats.md describes them.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/files.h"
#include "bigmul/arithmetic.h"

namespace quern::mersenne {

// Any thread may use it. One in the background does the writing.
class ProofStore : public std::enable_shared_from_this<ProofStore> {
 public:
  ProofStore(Path folder, u32 exponent) : folder_(std::move(folder)), exponent_(exponent) {}

  // The residue must have arrived. It replaces any earlier one of that iteration.
  void put(u64 iteration, bigmul::Residue residue);
  // Whether the disk lags so far behind that the test should wait.
  bool is_backed_up() const;
  u64 count_of_puts() const;
  void wait_for_puts(u64 count) const;
  // Why a residue could not be written. No more are written after that.
  std::optional<std::string> problem() const;

  // Zero if it is missing or damaged.
  Big get(u64 iteration) const;
  // The highest power, up to this one, that lacks no file up to that iteration.
  u32 power_on_disk(u32 maximum, u64 iteration) const;
  u64 bytes_on_disk() const;
  void remove();

 private:
  void write_all();
  Path path_of(u64 iteration) const { return folder_ / std::to_string(iteration); }

  const Path folder_;
  const u32 exponent_;
  mutable std::mutex mutex_;
  mutable std::condition_variable written_one_;
  std::deque<std::pair<u64, bigmul::Residue>> waiting_;  // the first is being written
  u64 written_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace quern::mersenne
