#include "mersenne/proof_tasks.h"

#include <fcntl.h>
#include <nettle/md5.h>

#include <utility>

#include "base/text.h"

namespace quern::mersenne {
namespace {

// By Nettle, since libgcrypt refuses MD5 in FIPS mode.
std::string md5_in_hex(std::string_view bytes) {
  md5_ctx context{};
  md5_init(&context);
  md5_update(&context, bytes.size(), reinterpret_cast<const u8*>(bytes.data()));
  Bytes digest(MD5_DIGEST_SIZE, '\0');
  md5_digest(&context, digest.size(), reinterpret_cast<u8*>(digest.data()));
  return to_hex(digest);
}

}  // namespace

// The claim a^(2^t) = b, with m half way, becomes (a^h m)^(2^(t/2)) = m^h b.
void ProofTask::fold(const std::shared_ptr<const Proof>& proof, u64 squarings, std::function<void(const Claim&)> then) {
  constexpr bigmul::Register a = 0, b = 1, m = 2, spare = 3;
  load(a, [] { return Big(3); });
  load(b, [proof] { return proof->end; });
  ProofHashes hashes(*proof);
  for (u32 i = 0; i < proof->power(); ++i) {
    const u64 hash = hashes.next(proof->middles[i]);
    if (proof_span(proof->exponent, i) % 2 != 0) square(b, 1);
    raise(a, hash, spare);
    load(m, [proof, i] { return proof->middles[i]; });
    multiply(a, m);
    raise(m, hash, spare);
    multiply(b, m);
  }
  square(a, squarings);
  read(a, [this](const Big& start) { claim_.start = start; });
  read(b, [this, then = std::move(then)](const Big& end) {
    claim_.end = end;
    then(claim_);
  });
}

void ProofVerifier::plan() {
  fold(proof_, 0, [this](const Claim& first) { claim_ = first; });
  fold(proof_, 0, [this](const Claim& second) {
    if (claim_ != second) claim_.reset();
  });
}

void ProofMaker::plan() {
  proof_ = std::make_shared<Proof>(blank_);
  chain_.emplace(blank_);
  hashes_.clear();
  make_middle();
}

void ProofMaker::make_middle() {
  if (proof_->power() == power_) return check();
  combine(0, proof_span(blank_.exponent, proof_->power() + 1), 0);
  read(0, [this](const Big& middle) {
    if (middle == 0 && proof_->power() < min_power_) throw Error("a residue that was kept for it is lost or damaged");
    if (middle == 0) return check();
    proof_->middles.push_back(middle);
    hashes_.push_back(chain_->next(middle));
    make_middle();
  });
}

// A middle is a tree of left^h right over the kept residues, with the first hash at its root.
void ProofMaker::combine(u32 level, u64 offset, bigmul::Register to) {
  if (level == hashes_.size()) return load(to, [store = store_, offset] { return store->get(offset); });
  combine(level + 1, offset, to);
  raise(to, hashes_[level], to + 1);
  combine(level + 1, offset + proof_span(blank_.exponent, level + 1), to + 1);
  multiply(to, to + 1);
}

void ProofMaker::check() {
  fold(proof_, proof_span(blank_.exponent, proof_->power()), [this](const Claim& claim) {
    if (claim.start == claim.end && claim.end != 0) return write();
    if (std::exchange(has_failed_, true)) throw Error("it was made twice, and failed its check both times");
    plan();
  });
}

void ProofMaker::write() {
  writing_.emplace([proof = proof_, folder = folder_] {
    const Bytes bytes = encode(*proof);
    const Path path = folder / fmt::format("{}-{}.proof", proof->exponent, proof->power());
    MadeProof made{proof->power(), md5_in_hex(bytes), Path(path) += ".draft", path};
    std::error_code ignored;  // opening the file names the cause
    std::filesystem::create_directories(folder, ignored);
    try {
      File file(made.draft, O_WRONLY | O_CREAT | O_TRUNC);
      file.write(bytes);
      file.sync();
      File(folder, O_RDONLY).sync();
    } catch (const Error&) {
      std::filesystem::remove(made.draft, ignored);
      throw;
    }
    return made;
  });
  wait_until([this] { return writing_->is_ready(); });
}

}  // namespace quern::mersenne
