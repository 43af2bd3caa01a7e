// What the tests share on a device: launches, copies of the state for checkpoints, round-off, and going back.
#pragma once

#include <deque>

#include "base/background.h"
#include "mersenne/prime_job.h"

namespace quern::mersenne {

class TestWorker : public runner::Worker {
 public:
  TestWorker(PrimeJob& job, std::shared_ptr<device::Device> device);

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) final;
  bool busy() const final;
  void request_audit() final { wants_copy_ = true; }
  void drop_unfinished() final { is_stopping_ = true; }

 protected:
  static constexpr bigmul::Register current = 0, product = 1;

  // `current` has been loaded from the state, and whatever was under way is forgotten.
  virtual void restart() = 0;
  // Queues at most about so many squarings, and says how many.
  virtual u64 advance(u64 squarings) = 0;
  // For work on the host. Called often.
  virtual void attend() {}
  // Whether all that is left is work for `attend`. The device's memory is then given back.
  virtual bool is_done_with_device() const { return false; }
  // Whether the registers now make a state that a test can go on from.
  virtual bool can_copy() const { return true; }
  virtual void on_copied() {}

  bigmul::Arithmetic& queue();
  const bigmul::Family& family() const { return *family_; }
  // Steps `current`, but not past `until`, nor past a fault that is to be injected. Says how far.
  u64 step(u64 maximum, u64 until, int addend);
  bool is_at_fault() const { return fault_at_ == iteration_; }
  // Nothing more is queued until these have arrived, and `then` has been called.
  void await(std::vector<bigmul::Residue> residues, std::function<void()> then);
  bool is_awaiting() const { return then_ != nullptr; }

  // A check has vouched for this residue.
  void pass(u64 iteration, bigmul::Residue residue);
  // Goes back to the last that one has vouched for.
  void fail(const std::string& what);
  // Counts a failed check, and goes back to the state.
  void redo(const std::string& what);
  // A check has passed that vouches for less than a whole residue.
  void forgive() { strikes_ -= u32(strikes_ != 0); }
  void announce();

  const PrimeTest& test_;
  const u64 last_;     // iteration
  TestState state_;    // the latest that has reached the host
  u64 iteration_ = 0;  // of `current`, after all that is queued
  double seconds_a_squaring_ = 0;

 private:
  struct Opened {
    std::shared_ptr<device::Device> device;  // must outlive the other
    std::shared_ptr<bigmul::Arithmetic> arithmetic;
    const bigmul::Family* family;
  };

  struct Announcement {
    TestState state;
    bool is_last;
    Background<std::shared_ptr<Bytes>> encoded;
  };

  bool is_checked() const { return state_.checked_iteration == last_; }
  bool is_finished() const { return is_checked() && task() == nullptr; }
  u64 room() const { return std::min(test_.max_memory, device_->info().memory_bytes); }
  void open(TransformChoice choice);
  bool is_open();
  void forget_queued();
  void load_current(const Big& value);
  void load_state();
  void settle();
  void inject_fault();
  void on_round_off(double error);
  std::optional<runner::PendingLaunch> launch_squarings(u64 budget);
  runner::PendingLaunch submit(const Interval& steps, u64 products);
  std::optional<bigmul::Batch> poll_batch();
  runner::Completion hand_over(const Announcement& announcement);

  // Hands on a proof's residues as they arrive, and says whether that is done up to an iteration.
  bool keep_points(u64 until);
  void begin_proof();
  Task* task() const;
  std::optional<runner::PendingLaunch> launch_task(u64 budget);
  void end_task();
  void give_up_proof(const std::string& reason);

  PrimeJob& job_;
  std::shared_ptr<device::Device> device_;
  std::optional<Background<Opened>> opening_;
  double open_by_ = 0;
  std::shared_ptr<bigmul::Arithmetic> arithmetic_;
  const bigmul::Family* family_;  // if that is still to be chosen, the one that needs more memory
  std::optional<u32> next_length_;
  bool is_loaded_ = false, has_queued_ = false, wants_copy_ = false, is_stopping_ = false;

  u32 pending_ = 0;                // launches
  u64 restarts_ = 0;               // launches from before the last one no longer matter
  std::optional<TestState> copy_;  // on its way to the host
  std::optional<Announcement> announcement_;
  std::vector<bigmul::Residue> awaited_;
  std::function<void()> then_;

  std::deque<std::pair<u64, bigmul::Residue>> points_;  // of a proof, on their way to the host
  std::unique_ptr<ProofVerifier> folding_;
  std::unique_ptr<ProofMaker> making_;
  bool is_abandoned_ = false;  // the device has failed, after the last check

  std::optional<u64> fault_at_;
  u32 strikes_ = 0, excesses_ = 0;
  std::optional<std::string> last_straw_;
};

std::unique_ptr<runner::Worker> make_lucas_lehmer_worker(PrimeJob& job, std::shared_ptr<device::Device> device);

}  // namespace quern::mersenne
