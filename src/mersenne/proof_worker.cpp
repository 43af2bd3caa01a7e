// The part of a test's worker that serves proofs: it keeps their residues, makes them, and folds them for a check.
#include <utility>

#include "mersenne/test_worker.h"

namespace quern::mersenne {

bool TestWorker::keep_points(u64 until) {
  for (; !points_.empty() && bigmul::has_arrived(points_.front().second); points_.pop_front()) {
    points_.front().second.get();  // throws if the device failed
    job_.plan_->keep(points_.front().first, points_.front().second);
  }
  return points_.empty() || points_.front().first > until;
}

void TestWorker::begin_proof() {
  if (job_.proof_power() == 0) return;
  const u32 length = device_->gpu() == nullptr ? 0
                     : arithmetic_             ? arithmetic_->length()
                                               : job_.first_choice_.length_in(*family_, test_.exponent);
  u32 registers = ProofMaker::registers(job_.proof_power());
  while (length != 0 && registers != 0 && family_->bytes(length, registers) > room()) --registers;
  making_ = job_.plan_->make(state_.checked.get(), registers);
  if (!making_) return;
  test_.note(fmt::format("making a proof of power {}", job_.proof_power()));
  making_->start();
  is_loaded_ = false;
}

Task* TestWorker::task() const { return folding_ ? static_cast<Task*>(folding_.get()) : making_.get(); }

std::optional<runner::PendingLaunch> TestWorker::launch_task(u64 budget) {
  if (budget == 0) return std::nullopt;
  const u64 products = task()->advance(*arithmetic_, std::max<u64>(budget / test_.exponent, 1));
  if (products != 0) return submit({}, products);
  if (task()->is_done()) end_task();
  return std::nullopt;
}

void TestWorker::end_task() {
  if (making_) {
    job_.proof_ = making_->made();
    if (job_.proof_->power != job_.proof_power())
      test_.warn(fmt::format("the proof has only power {}: a residue that was kept for it is lost or damaged",
                             job_.proof_->power));
    making_.reset();
    return announce();
  }
  job_.claim_ = folding_->claim();
  if (!job_.claim_) return fail("folding the proof twice gave two answers");
  folding_.reset();
  if (state_.iteration == 0) state_.checked = state_.current = bigmul::at_hand(job_.claim_->start);
  // Residues that are not zero can still multiply to it, and then every equation holds.
  if (job_.claim_->start == 0) pass(last_, bigmul::at_hand(0));
  if (is_finished()) announce();
}

// The result has passed its last check, so nothing that goes wrong now may cost it.
void TestWorker::give_up_proof(const std::string& reason) {
  making_.reset();
  job_.plan_->give_up(reason);
  announce();
}

}  // namespace quern::mersenne
