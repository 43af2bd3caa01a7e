// Making a proof from a test's residues, and folding one into the short claim that settles it.
#pragma once

#include "mersenne/proof.h"
#include "mersenne/proof_store.h"
#include "mersenne/task.h"

namespace quern::mersenne {

// A proof holds if squaring `start` so many times as its last span gives `end`.
struct Claim {
  Big start{}, end{};

  bool operator==(const Claim&) const = default;
};

// A proof that has passed our own check. It gets its name only once the result is safe.
struct MadeProof {
  u32 power = 0;
  std::string md5{};
  Path draft{}, path{};
};

class ProofTask : public Task {
 protected:
  // Then squares the claim's start so many times.
  void fold(const std::shared_ptr<const Proof>& proof, u64 squarings, std::function<void(const Claim&)> then);

 private:
  Claim claim_;
};

// Folds twice, since no other check covers these products.
class ProofVerifier final : public ProofTask {
 public:
  explicit ProofVerifier(std::shared_ptr<const Proof> proof) : proof_(std::move(proof)) {}

  // None if the two differ.
  const std::optional<Claim>& claim() const { return claim_; }

 private:
  void plan() override;

  std::shared_ptr<const Proof> proof_;
  std::optional<Claim> claim_;
};

// Throws an Error if there can be no proof.
class ProofMaker final : public ProofTask {
 public:
  // `proof` has no middles yet. If a residue is lost, it settles for a lower power, down to `min_power`.
  ProofMaker(Proof proof, u32 power, u32 min_power, std::shared_ptr<ProofStore> store, Path folder)
      : blank_(std::move(proof)),
        power_(power),
        min_power_(min_power),
        store_(std::move(store)),
        folder_(std::move(folder)) {}

  static u32 registers(u32 power) { return std::max(power, 4u); }
  const MadeProof& made() const { return writing_->get(); }

 private:
  void plan() override;
  void make_middle();
  void combine(u32 level, u64 offset, bigmul::Register to);
  void check();
  void write();

  Proof blank_;
  u32 power_, min_power_;
  std::shared_ptr<ProofStore> store_;
  Path folder_;

  std::shared_ptr<Proof> proof_;
  std::optional<ProofHashes> chain_;
  std::vector<u64> hashes_;
  bool has_failed_ = false;
  std::optional<Background<MadeProof>> writing_;
};

}  // namespace quern::mersenne
