// libFuzzer's way in. scripts/fuzz.sh builds it, and sets the two variables.
#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string target = quern::environment("QUERN_FUZZ_TARGET"),
                           scratch = quern::environment("QUERN_FUZZ_SCRATCH");
  quern::require(!scratch.empty(), "run this through scripts/fuzz.sh");
  quern::fuzz::objection(target, {reinterpret_cast<const char*>(data), size}, scratch);
  return 0;
}
