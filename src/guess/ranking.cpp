#include "guess/ranking.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/text.h"

namespace quern::guess {
namespace {

constexpr size_t any_candidate = 3, untried = 4;

// How often each value comes in each byte of a digest. A byte may be far from even, as hash40's length is.
std::vector<std::array<double, 256>> byte_shares(const targets::Targets& targets, const StringList& names) {
  const size_t samples = targets.expression().digest_bytes() <= 8 ? std::min<size_t>(names.size(), 4096) : 0;
  std::vector<std::array<double, 256>> shares(targets.expression().digest_bytes());
  for (size_t i = 0; i < samples; ++i) {
    const Bytes digest = targets.expression().reference(names[i * names.size() / samples], targets.salt(0));
    for (size_t k = 0; k < shares.size(); ++k) ++shares[k][u8(digest[k])];
  }
  for (std::array<double, 256>& counts : shares) {
    const double expected = double(samples) / 256,
                 squares = std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0);
    const bool is_even = squares <= 256 * expected * (expected + 2);  // a chi-square of twice its mean
    for (double& count : counts) count = is_even ? 1.0 / 256 : (count + 1) / double(samples + 256);
  }
  return shares;
}

bool ignores_case(const hash::Expression& hash) {
  const auto same = [&](const char* a, const char* b) { return hash.reference(a) == hash.reference(b); };
  return !hash.needs_salt() && same("Quern_Mill", "qUERN_mILL") && same("FIG", "fig");
}

}  // namespace

Ranking::Ranking(const targets::Targets& targets, const StringList& names, const StringList& dictionary,
                 double prior_for_any)
    : model_(names, dictionary),
      ignores_case_(ignores_case(targets.expression())),
      targets_(targets.size()),
      max_kept_(std::max<size_t>(16, (1 << 18) / targets_.size())),
      priors_{1, 1, 1, prior_for_any, 1},
      weights_(priors_) {
  const auto shares = byte_shares(targets, names);
  for (u32 target = 0; target < targets.size(); ++target) {
    const std::string_view digest = targets.digest(target), mask = targets.mask(targets.group_of(target));
    for (size_t k = 0; k < std::min(shares.size(), digest.size()); ++k) {
      double share = 0;
      for (size_t value = 0; value < 256; ++value)
        share += (value & u8(mask[k])) == u8(digest[k]) ? shares[k][value] : 0;
      targets_[target].luck *= share;
    }
  }
}

double Ranking::weighted(const Entry& entry) const {
  return std::inner_product(entry.likelihoods.begin(), entry.likelihoods.end(), weights_.begin(), 0.0);
}

void Ranking::add(targets::FindHit hit) {
  Target& target = targets_[hit.target];
  const Likelihoods likelihoods = model_.likelihoods(hit.candidate);
  target.entries.push_back({std::move(hit), likelihoods, model_.names().size()});
  if (target.entries.size() >= 2 * max_kept_) trim(target, max_kept_);
}

// A name that came twice is kept once: as it was learnt, or else in its likeliest spelling.
void Ranking::trim(Target& target, size_t kept) {
  std::vector<Entry>& entries = target.entries;
  const auto likelihood = [&](const Entry& one) { return weighted(one); };
  std::ranges::stable_sort(entries, std::greater(),
                           [&](const Entry& one) { return std::pair(one.is_learnt, weighted(one)); });
  std::unordered_set<Bytes> names;
  std::erase_if(entries, [&](const Entry& one) {
    return !names.insert(ignores_case_ ? ascii_lower(one.hit.candidate) : one.hit.candidate).second;
  });
  std::ranges::stable_sort(entries, std::greater(), likelihood);
  for (; entries.size() > kept; entries.pop_back(), ++target.dropped)
    std::ranges::transform(target.of_dropped, entries.back().likelihoods, target.of_dropped.begin(), std::plus());
}

u64 Ranking::dropped() const {
  u64 dropped = 0;
  for (const Target& target : targets_) dropped += target.dropped;
  return dropped;
}

Ranking::Weights Ranking::evidence_of(const Target& target, double tried) const {
  Weights evidence{};
  std::ranges::copy(target.of_dropped, evidence.begin());
  for (const Entry& entry : target.entries)
    std::ranges::transform(entry.likelihoods, evidence, evidence.begin(), std::plus());
  evidence[any_candidate] = double(target.entries.size() + target.dropped) / tried;
  evidence[untried] = target.luck;
  return evidence;
}

void Ranking::rank(double tried) {
  tried = std::max(tried, 1.0);
  const size_t names = model_.names().size();
  std::vector<Weights> evidence;
  for (Target& target : targets_) {
    for (Entry& entry : target.entries)
      if (std::exchange(entry.names_known, names) != names && !entry.is_learnt)
        entry.likelihoods = model_.likelihoods(entry.hit.candidate);
    trim(target, max_kept_);
    evidence.push_back(evidence_of(target, tried));
  }

  const auto total_of = [&](const Weights& one) {
    return std::inner_product(one.begin(), one.end(), weights_.begin(), 0.0);
  };
  for (int pass = 0; pass < 30; ++pass) {  // expectation and maximisation
    Weights shares = priors_;
    for (const Weights& one : evidence)
      for (size_t k = 0; k < one.size(); ++k) shares[k] += one[k] * weights_[k] / total_of(one);
    weights_ = shares;
  }
  for (size_t i = 0; i < targets_.size(); ++i) {
    for (Entry& entry : targets_[i].entries)
      entry.chance = (weighted(entry) + weights_[any_candidate] / tried) / total_of(evidence[i]);
    std::ranges::stable_sort(targets_[i].entries, std::greater(), [&](const Entry& one) { return weighted(one); });
  }
}

// From now on the model would vouch for such a hit because it has seen it, so its likelihoods stay as they are.
void Ranking::learn() {
  constexpr double all_but_sure = 0.9;
  for (Target& target : targets_) {
    if (target.entries.empty() || target.entries[0].chance < all_but_sure) continue;
    Entry& best = target.entries[0];
    if (std::exchange(best.is_learnt, true) || best.hit.candidate.size() > longest_name) continue;
    model_.learn(best.hit.candidate);
  }
}

double Ranking::min_luck() const { return std::ranges::min_element(targets_, {}, &Target::luck)->luck; }

}  // namespace quern::guess
