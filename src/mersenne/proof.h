// GIMPS's proofs of a probable-prime test, version 2: Pietrzak's halving of the claim 3^(2^p) = B modulo 2^p - 1.
#pragma once

#include "base/big.h"
#include "base/error.h"
#include "base/files.h"

namespace quern::mersenne {

struct Proof {
  u32 exponent = 0;
  std::vector<Big> factors{};
  u32 hash_bits = 64;
  Big end{};  // B
  std::vector<Big> middles{};

  u32 power() const { return u32(middles.size()); }
  std::string number() const;  // such as M2699/5399
};

// A file that proves nothing.
class BadProof : public Error {
 public:
  using Error::Error;
};

Bytes encode(const Proof& proof);
// Throws BadProof, or an Error for a file that cannot be read or is of a kind that we cannot check.
Proof read_proof(const Path& path);

// As proofs and Cert lines have it: p bits, rounded up to bytes, little-endian.
Bytes to_residue_bytes(const Big& residue, u32 exponent);
Big from_residue_bytes(std::string_view bytes);
inline u64 residue_size(u32 exponent) { return divide_up(exponent, 8u); }

// What a Cert line reports of its last residue.
std::string certification_hash(const Big& residue, u32 exponent);

// The exponents that fold a proof, each of which depends on all residues so far.
class ProofHashes {
 public:
  explicit ProofHashes(const Proof& proof);
  u64 next(const Big& middle);
  const Bytes& digest() const { return digest_; }

 private:
  u32 exponent_, bits_;
  Bytes digest_;
};

// The squarings that a claim spans after so many halvings.
inline u64 proof_span(u32 exponent, u32 halvings) { return divide_up(u64(exponent), u64(1) << halvings); }

// The iterations before the last whose residues a proof needs, in order. A lower power needs some of the same.
std::vector<u64> proof_points(u32 exponent, u32 power);

constexpr u32 highest_proof_power = 12;
// Both are 0 for an exponent that is too small to have a proof.
u32 highest_proof_power_for(u32 exponent);
u32 default_proof_power(u32 exponent);

}  // namespace quern::mersenne
