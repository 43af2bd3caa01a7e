#pragma once

#include <deque>
#include <functional>

#include "flac/input/input.h"
#include "flac/output_file.h"
#include "flac/search.h"

namespace quern_flac {

struct Totals {
  u64 samples = 0, bytes = 0;
};

// Encodes inputs of one format, a batch at a time. While the calling thread reads, each batch in flight has one thread
// for its MD5, and one that runs its search, and then packs, verifies and writes its frames.
class Encoder {
 public:
  Encoder(const quern::Device& device, const Plan& plan) : kernels_(device, plan) {}

  const Plan& plan() const { return kernels_.plan; }
  // It fills the file, but does not commit it.
  Totals encode(Input& input, OutputFile& output, const std::function<void(const Totals&)>& on_progress);

 private:
  Search& search(size_t index);

  Kernels kernels_;
  std::deque<Search> searches_;
};

}  // namespace quern_flac
