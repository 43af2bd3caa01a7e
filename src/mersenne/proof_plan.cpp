#include "mersenne/proof_plan.h"

#include <algorithm>

#include "base/text.h"

namespace quern::mersenne {
namespace {

// Checking a proof of a lower power takes more than 3% of the test.
constexpr u32 min_useful_power = 5;

// The residues, the proof, and three checkpoints.
u64 disk_for_proof(u32 exponent, u32 power) { return ((u64(1) << power) + power + 10) * residue_size(exponent); }

Path nearest_existing(Path folder) {
  std::error_code ignored;
  for (folder = std::filesystem::absolute(folder); !std::filesystem::exists(folder, ignored) && folder != "/";)
    folder = folder.parent_path();
  return folder;
}

}  // namespace

ProofPlan::ProofPlan(Number number, const std::optional<ProofOrder>& order, const Path& residues, Warn warn)
    : number_(std::move(number)),
      store_(std::make_shared<ProofStore>(residues, number_.exponent)),
      warn_(std::move(warn)) {
  if (!order) return;
  const u32 p = number_.exponent;
  folder_ = order->folder;
  power_ = order->power.value_or(default_proof_power(p));
  min_power_ = std::min(power_, min_useful_power);
  if (power_ > highest_proof_power_for(p))
    throw Error("a proof of power {} is too much for this exponent, whose highest is {}", power_,
                highest_proof_power_for(p));
  points_ = proof_points(p, power_);

  const Path disk = nearest_existing(residues);
  const auto needed = [p, kept = store_->bytes_on_disk()](u32 power) {
    return disk_for_proof(p, power) - std::min(kept, disk_for_proof(p, power));
  };
  if (order->power) {
    require_disk_space(disk, needed(power_), fmt::format("a proof of power {}", power_));
    return;
  }
  std::error_code unknown;
  const u64 room = std::filesystem::space(disk, unknown).available;
  u32 power = power_;
  while (power != 0 && needed(power) > room - room / 8) --power;
  lower_to(power, fmt::format("{} has only {} free", name_of(disk), describe_bytes(double(room))));
}

void ProofPlan::lower_to(u32 power, const std::string& reason) {
  if (power == power_) return;
  if (power < min_power_) return give_up(reason);
  warn_(fmt::format("the proof will have power {}, not {}: {}", power, power_, reason));
  power_ = power;
  points_ = proof_points(number_.exponent, power);
}

// The checkpoints may need the room.
void ProofPlan::give_up(const std::string& reason) {
  warn_("the result will have no proof: " + reason);
  if (store_->count_of_puts() != 0) store_->remove();
  power_ = 0;
  points_.clear();
}

void ProofPlan::resume_at(u64 iteration) {
  lower_to(store_->power_on_disk(power_, iteration), "residues that it needs are missing from the disk");
}

std::optional<u64> ProofPlan::next_point(u64 iteration) const {
  const auto next = std::ranges::upper_bound(points_, iteration);
  return next == points_.end() ? std::nullopt : std::optional(*next);
}

void ProofPlan::keep(u64 iteration, bigmul::Residue residue) {
  if (power_ == 0) return;
  if (const auto problem = store_->problem()) return give_up(*problem);
  store_->put(iteration, std::move(residue));
}

std::unique_ptr<ProofMaker> ProofPlan::make(Big end, u64 registers) {
  u32 power = power_;
  while (power != 0 && ProofMaker::registers(power) > registers) --power;
  lower_to(power, "the device has too little memory");
  if (power_ == 0) return nullptr;
  return std::make_unique<ProofMaker>(
      Proof{.exponent = number_.exponent, .factors = number_.factors, .end = std::move(end)}, power_, min_power_,
      store_, folder_);
}

}  // namespace quern::mersenne
