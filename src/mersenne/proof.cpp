#include "mersenne/proof.h"

#include <fcntl.h>
#include <nettle/sha3.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "mersenne/number.h"

namespace quern::mersenne {
namespace {

Bytes sha3(std::string_view bytes) {
  sha3_256_ctx context{};
  sha3_256_init(&context);
  sha3_256_update(&context, bytes.size(), reinterpret_cast<const u8*>(bytes.data()));
  Bytes digest(SHA3_256_DIGEST_SIZE, '\0');
  sha3_256_digest(&context, digest.size(), reinterpret_cast<u8*>(digest.data()));
  return digest;
}

class ProofHeader {
 public:
  explicit ProofHeader(Bytes start) : start_(std::move(start)) {}

  bool has(std::string_view key) const { return start_.compare(size_, key.size(), key) == 0; }
  size_t size() const { return size_; }

  // What follows the key in the next line.
  std::string take(std::string_view key) {
    const size_t end = start_.find('\n', size_);
    if (!has(key) || end == Bytes::npos) throw BadProof("its header lacks the line {}", key);
    const size_t begin = std::exchange(size_, end + 1) + key.size();
    return start_.substr(begin, end - begin);
  }

 private:
  Bytes start_;
  size_t size_ = 0;
};

u32 header_number(std::string_view key, const std::string& digits, u32 minimum, u32 maximum) {
  const std::optional<Big> number = parse_big(digits);
  if (!number || *number < minimum || *number > maximum)
    throw BadProof("its {} is '{:.30}', not a number from {} to {}", key, printable(digits), minimum, maximum);
  return u32(number->get_ui());
}

void read_proven_number(const std::string& text, Proof& proof) {
  try {
    const std::vector<std::string_view> parts = split(text, '/');
    proof.exponent = parse_exponent(parts.empty() ? "" : parts[0]);
    for (size_t i = 1; i < parts.size(); ++i) proof.factors.push_back(parse_factor(parts[i]));
    check_factors({proof.exponent, false, proof.factors});
  } catch (const Error& error) {
    throw BadProof("{}", error.what());
  }
  if (proof.exponent == 2) throw BadProof("the test does not apply to 2^2-1");
}

}  // namespace

std::string Proof::number() const {
  std::string text = fmt::format("M{}", exponent);
  for (const Big& factor : factors) text += '/' + factor.get_str();
  return text;
}

// GMP is fast only with whole, aligned words.
Bytes to_residue_bytes(const Big& residue, u32 exponent) {
  require(mpz_sizeinbase(residue.get_mpz_t(), 2) <= exponent, "a residue is not reduced");
  Bytes bytes(round_up<u64>(residue_size(exponent), 8), '\0');
  mpz_export(bytes.data(), nullptr, -1, 8, -1, 0, residue.get_mpz_t());
  bytes.resize(residue_size(exponent));
  return bytes;
}

Big from_residue_bytes(std::string_view bytes) {
  std::vector<u64> words(bytes.size() / 8 + 1);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  Big residue;
  mpz_import(residue.get_mpz_t(), words.size(), -1, 8, -1, 0, words.data());
  return residue;
}

Bytes encode(const Proof& proof) {
  Bytes bytes = fmt::format("PRP PROOF\nVERSION=2\nHASHSIZE={}\nPOWER={}\nNUMBER={}\n", proof.hash_bits, proof.power(),
                            proof.number());
  bytes.reserve(bytes.size() + (proof.power() + 1) * residue_size(proof.exponent));
  bytes += to_residue_bytes(proof.end, proof.exponent);
  for (const Big& middle : proof.middles) bytes += to_residue_bytes(middle, proof.exponent);
  return bytes;
}

Proof read_proof(const Path& path) {
  File file(path, O_RDONLY);
  if (!file.is_regular()) throw Error("{} is not a file; name the proof itself", name_of(path));
  ProofHeader header(file.read(1 << 16));
  const auto refuse = [&](std::string_view kind) {
    throw Error("{} is {}, which quern cannot check", name_of(path), kind);
  };
  if (!header.has("PRP PROOF\n")) throw BadProof("it does not start with the line PRP PROOF");
  header.take("PRP PROOF");
  if (header.has("VERSION=1\n")) refuse("a proof of the obsolete version 1");
  if (const std::string version = header.take("VERSION="); version != "2")
    throw BadProof("its VERSION is '{:.30}', not 2", printable(version));
  Proof proof{.hash_bits = header_number("HASHSIZE", header.take("HASHSIZE="), 32, 64)};
  const std::string power_text = header.take("POWER=");
  if (power_text.find('x') < power_text.size() - 1) refuse("a chain of several proofs");
  const u32 power = header_number("POWER", power_text, 1, 16);
  if (header.has("BASE=")) refuse("a proof for a base other than 3");
  read_proven_number(header.take("NUMBER=M"), proof);

  const u64 each = residue_size(proof.exponent), expected = header.size() + (power + 1) * each;
  if (file.size() != expected) throw BadProof("it has {} bytes, and its header calls for {}", file.size(), expected);
  Bytes bytes(each, '\0');
  const Big modulus = bigmul::mersenne_number(proof.exponent);
  for (u32 i = 0; i <= power; ++i) {
    file.read_at(header.size() + i * each, std::as_writable_bytes(std::span(bytes)));
    Big& residue = (i == 0 ? proof.end : proof.middles.emplace_back()) = from_residue_bytes(bytes);
    // Zero would satisfy every equation.
    if (residue == 0 || residue == modulus) throw BadProof("its residue {} of {} is zero", i + 1, power + 1);
    if (residue > modulus) throw BadProof("its residue {} of {} is not reduced", i + 1, power + 1);
  }
  return proof;
}

std::string certification_hash(const Big& residue, u32 exponent) {
  Bytes digest = sha3(to_residue_bytes(residue, exponent));
  std::ranges::reverse(digest);
  return to_hex(digest);
}

ProofHashes::ProofHashes(const Proof& proof)
    : exponent_(proof.exponent), bits_(proof.hash_bits), digest_(sha3(to_residue_bytes(proof.end, exponent_))) {}

u64 ProofHashes::next(const Big& middle) {
  digest_ = sha3(digest_ + to_residue_bytes(middle, exponent_));
  return from_residue_bytes(digest_.substr(0, 8)).get_ui() & ~u64(0) >> (64 - bits_);
}

std::vector<u64> proof_points(u32 exponent, u32 power) {
  std::vector<u64> points = {0};
  for (u32 halvings = 1; halvings <= power; ++halvings)
    for (size_t i = points.size(); i-- != 0;) points.push_back(points[i] + proof_span(exponent, halvings));
  std::ranges::sort(points);
  points.erase(points.begin());
  return points;
}

// Each halving may round up by one. While the last span outweighs that, the points differ and come before the end.
u32 highest_proof_power_for(u32 exponent) {
  u32 power = highest_proof_power;
  while (power != 0 && proof_span(exponent, power) <= power) --power;
  return power;
}

// As PRPLL's: 10 from 60 million, and one more for each fourfold rise.
u32 default_proof_power(u32 exponent) {
  u32 power = highest_proof_power;
  for (u32 from = 960'000'000; power != 0 && exponent < from; from /= 4) --power;
  return power;
}

}  // namespace quern::mersenne
