#include "gimps/work_progress.h"

#include <fcntl.h>

namespace quern::gimps {
namespace {

constexpr std::string_view progress_mark = "\nquern wrote this to show its progress. It holds no residue.\n";

bool is_our_progress(const Path& file) {
  try {
    return std::filesystem::is_regular_file(file) && File(file, O_RDONLY).read(512).ends_with(progress_mark);
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

void write_progress(const Path& folder, const mersenne::PrimeJob& job, double seconds) {
  const u32 p = job.test().exponent;
  const mersenne::TestState& state = job.state();
  const bool is_prp = job.test().kind == mersenne::TestKind::prp;
  const Path file = folder / fmt::format("{0}/{0}-{1}.{2}", p, state.iteration, is_prp ? "prp" : "ll");
  const std::string checks = is_prp ? fmt::format(" block={} res64={} err={}", state.block,
                                                  mersenne::low_hex(state.current.get(), 64), state.errors)
                                    : "";
  try {
    if (std::filesystem::exists(file)) return;
    std::filesystem::create_directories(file.parent_path());
    replace_file(file,
                 fmt::format("OWL {} 13 N=1*2^{}-1 k={}{} time={:.6f}{}", is_prp ? "PRP" : "LL", p, state.iteration,
                             checks, seconds, progress_mark),
                 by_umask);
    remove_progress(folder, p, file);
  } catch (const std::runtime_error&) {
    return;
  }
}

void remove_progress(const Path& folder, u32 exponent, const Path& but) {
  const Path own = folder / std::to_string(exponent);
  std::error_code ignored;
  bool has_removed = false;
  for (const Path& file : std::filesystem::directory_iterator(own, ignored))
    if (file != but && is_our_progress(file)) has_removed |= std::filesystem::remove(file, ignored);
  if (has_removed) std::filesystem::remove(own, ignored);  // if it is empty
}

}  // namespace quern::gimps
