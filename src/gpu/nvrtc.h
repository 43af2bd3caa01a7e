// Finds the installed versions of NVRTC, and chooses one for a card and its driver.
#pragma once

#include <memory>
#include <string>

#include "base/types.h"

namespace quern::gpu {

struct NvrtcLibrary;

class Nvrtc {
 public:
  // For a compute capability (90 for 9.0) and the CUDA version of a driver (12040 for 12.4). Throws an Error that says
  // why none of those installed will do.
  Nvrtc(int capability, int driver_version);

  int architecture() const { return architecture_; }  // the card's own, or an older one
  std::string name() const;
  // CUDA source to what the driver loads. Needs no driver.
  Bytes compile(const std::string& source) const;

 private:
  std::string target() const;

  std::shared_ptr<const NvrtcLibrary> library_;
  int architecture_ = 0;
  bool makes_ptx_ = true;
};

}  // namespace quern::gpu
