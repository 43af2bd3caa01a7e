#include "guess/ranking.h"

#include <algorithm>
#include <numeric>

#include "base/big.h"
#include "base/in_parallel.h"
#include "base/text.h"

namespace quern::guess {
namespace {

constexpr size_t any_candidate = ways, untried = ways + 1;

// How often each value comes in each byte of a digest. A byte may be far from even, as hash40's length is.
std::vector<std::array<double, 256>> byte_shares(const targets::Targets& targets, const StringList& names) {
  std::vector<std::array<double, 256>> shares(targets.expression().digest_bytes());
  size_t samples = 0;
  for (size_t i = 0; i < names.size() && shares.size() <= 8; ++i) {
    if (key_of(names[i]) % divide_up<size_t>(names.size(), 4096) != 0) continue;  // lists are often sorted by digest
    const Bytes digest = targets.expression().reference(names[i], targets.salt(0));
    for (size_t k = 0; k < shares.size(); ++k) ++shares[k][u8(digest[k])];
    ++samples;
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

// In their last byte, whatever its case.
bool end_alike(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && ascii_lower(a.substr(a.size() - 1)) == ascii_lower(b.substr(b.size() - 1));
}

// As CRCs are over XOR, and polynomials over sums.
bool is_linear(const hash::Expression& hash) {
  if (hash.needs_salt() || hash.digest_bytes() > 8) return false;
  const auto of = [&](const char* text) { return Big(to_hex(hash.reference(text)), 16); };
  const Big a = of("quern_mill"), b = of("quern_sack"), c = of("flour_mill"), d = of("flour_sack");
  return (a ^ b ^ c ^ d) == 0 || (a - b - c + d) % (Big(1) << 8 * hash.digest_bytes()) == 0;
}

}  // namespace

Ranking::Ranking(const targets::Targets& targets, Knowledge knowledge, double prior_for_any)
    : model_(std::move(knowledge), ignores_case(targets.expression())),
      is_linear_(is_linear(targets.expression())),
      targets_(targets.size()),
      max_kept_(std::max<size_t>(16, (1 << 17) / targets_.size())),
      priors_{0.6, 0.6, 0.6, 0.6, 1, 0.5, 0.5, model_.patterns().templates().empty() ? 0.0 : 8, prior_for_any, 1.3},
      weights_(priors_) {
  fit_weights({});
  const auto shares = byte_shares(targets, model_.names());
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
  const Likelihoods& likelihoods = entry.appraisal.likelihoods;
  return std::inner_product(likelihoods.begin(), likelihoods.end(), weights_.begin(), 0.0);
}

void Ranking::appraise(const std::vector<Entry*>& entries) const {
  const double share = share_of_a_family(targets_.size());
  in_shares(entries.size(), 256, [&](size_t i) {
    Entry& entry = *entries[i];
    const std::string_view name = entry.hit.candidate;
    entry.appraisal = model_.appraise(name, share / 8);
    entry.names_known = model_.names().size();
    entry.doubt = 0;
    for (const Piece piece : doubts_.empty() ? std::vector<Piece>() : model_.split(name)) {
      const u64 head = mixed(key_of(name.substr(0, piece.end), model_.ignores_case()), u64(Trait::Kind::head));
      if (const auto found = doubts_.find(head); found != doubts_.end())
        entry.doubt = std::max(entry.doubt, found->second);
    }
    const double luck = targets_[entry.hit.target].luck;
    std::erase_if(entry.appraisal.traits, [&](const Trait& one) { return share * one.rest < luck / 4; });
    entry.appraisal.traits.shrink_to_fit();
  });
}

void Ranking::add(targets::FindHit hit) {
  const u64 key = key_of(hit.candidate, model_.ignores_case());
  pending_.push_back({std::move(hit), key});
  if (pending_.size() >= 1 << 15) take_pending();
}

void Ranking::take_pending() {
  std::vector<Entry*> fresh;
  for (Entry& entry : pending_) fresh.push_back(&entry);
  appraise(fresh);
  for (Entry& entry : std::exchange(pending_, {})) {
    Target& target = targets_[entry.hit.target];
    target.entries.push_back(std::move(entry));
    target.has_news = true;
  }
  for (Target& target : targets_)
    if (std::exchange(target.has_news, false)) trim(target);
}

// A name that came twice is kept once: as it was learnt, or else in its likeliest spelling.
void Ranking::trim(Target& target) const {
  std::vector<Entry>& entries = target.entries;
  std::ranges::stable_sort(entries, std::greater(),
                           [&](const Entry& one) { return std::pair(one.key, one.is_learnt); });
  size_t kept = 0;
  for (Entry& entry : entries) {
    Entry* const twin = kept != 0 && entries[kept - 1].key == entry.key ? &entries[kept - 1] : nullptr;
    if (twin == nullptr) {
      if (&entries[kept++] != &entry) entries[kept - 1] = std::move(entry);
    } else if (!twin->is_learnt && weighted(entry) > weighted(*twin)) {
      entry.followed_at = twin->followed_at;
      *twin = std::move(entry);
    }
  }
  entries.erase(entries.begin() + std::ptrdiff_t(kept), entries.end());
  if (entries.size() <= max_kept_) return;
  const double luck = target.luck;
  std::ranges::stable_sort(entries, std::greater(),
                           [&](const Entry& one) { return weighted(one) + one.chance * luck; });
  for (; entries.size() > max_kept_; entries.pop_back(), ++target.dropped)
    std::ranges::transform(target.of_dropped, entries.back().appraisal.likelihoods, target.of_dropped.begin(),
                           std::plus());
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
    std::ranges::transform(entry.appraisal.likelihoods, evidence, evidence.begin(), std::plus());
  evidence[any_candidate] = double(target.entries.size() + target.dropped) / tried;
  evidence[untried] = target.luck;
  return evidence;
}

// By expectation and maximisation.
void Ranking::fit_weights(const std::vector<Weights>& evidence) {
  for (int pass = 0; pass < 20; ++pass) {
    Weights shares = priors_;
    for (const Weights& one : evidence) {
      const double scale = 1 / std::inner_product(one.begin(), one.end(), weights_.begin(), 0.0);
      for (size_t k = 0; k < one.size(); ++k) shares[k] += one[k] * weights_[k] * scale;
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (size_t k = 0; k < shares.size(); ++k) weights_[k] = shares[k] / total;
  }
}

void Ranking::rank(double tried) {
  // An unlikely hit that new finds would favour is found again as their sibling.
  constexpr double worth_another_look = 0.003;
  tried = std::max(tried, 1.0);
  std::vector<Entry*> stale;
  for (Target& target : targets_)
    for (Entry& entry : target.entries)
      if (entry.names_known != model_.names().size() && !entry.is_learnt && entry.chance > worth_another_look)
        stale.push_back(&entry);
  appraise(stale);
  take_pending();

  std::vector<Weights> evidence;
  for (const Target& target : targets_) evidence.push_back(evidence_of(target, tried));
  fit_weights(evidence);

  std::vector<Suspect> suspects;
  std::vector<Sibling> siblings;
  u32 hits = 0;
  for (u32 i = 0; i < targets_.size(); ++i) {
    suspects.push_back(
        {std::inner_product(evidence[i].begin(), evidence[i].end(), weights_.begin(), 0.0), targets_[i].luck});
    const std::vector<Entry>& entries = targets_[i].entries;
    const auto learnt = std::ranges::find_if(entries, &Entry::is_learnt);
    for (const Entry& entry : entries) {
      // A head that collides with the learnt name's has that name's rest, which the model now knows too well.
      const bool is_echo =
          learnt != entries.end() && !entry.is_learnt && end_alike(learnt->hit.candidate, entry.hit.candidate);
      if (!is_echo)
        for (const Trait& trait : entry.appraisal.traits) siblings.push_back({&trait, i, hits});
      ++hits;
    }
  }
  Support support = support_of(std::move(siblings), hits, suspects, is_linear_);
  // Where the finds do not take after each other, the missing names are not in families.
  constexpr double in_families = 0.2;
  const double trust = std::clamp(share_like_finds() / in_families, 0.01, 1.0);
  for (std::vector<double>* all : {&support.for_hits, &support.for_untried})
    for (double& one : *all) one *= trust;
  auto for_hit = support.for_hits.begin();
  for (u32 i = 0; i < targets_.size(); ++i) {
    std::vector<Entry>& entries = targets_[i].entries;
    const double total =
        std::accumulate(for_hit, for_hit + std::ssize(entries), suspects[i].evidence + support.for_untried[i]);
    for (Entry& entry : entries)
      entry.chance = (weighted(entry) + *for_hit++ + weights_[any_candidate] / tried) / total * (1 - entry.doubt);
    std::ranges::stable_sort(entries, std::greater(),
                             [&](const Entry& one) { return std::pair(one.chance, weighted(one)); });
  }
}

// From now on the model would vouch for such a hit because it has seen it, so its appraisal stays as it is. Its
// siblings are no surer than the head that they have from it.
size_t Ranking::learn() {
  constexpr double all_but_sure = 0.9, least_with_doubt = 0.7;
  size_t learnt = 0;
  for (Target& target : targets_) {
    if (target.entries.empty()) continue;
    Entry& best = target.entries[0];
    if (best.chance < std::max(all_but_sure * (1 - best.doubt), least_with_doubt) ||
        std::exchange(best.is_learnt, true) || best.hit.candidate.size() > longest_name)
      continue;
    for (const Trait& trait : best.appraisal.traits) {
      const double doubt = std::min(1 - best.chance, (trait.is_nearly_all ? 1e4 : 100) * target.luck / trait.chance);
      if (trait.kind == Trait::Kind::head && doubt > 0.002) doubts_.try_emplace(trait.key, doubt);
    }
    model_.learn_find(best.hit.candidate);
    ++learnt;
  }
  return learnt;
}

std::vector<Ranking::Lead> Ranking::take_leads(bool again) {
  constexpr double least = 1e-6;
  std::vector<Lead> leads;
  for (Target& target : targets_) {
    for (Entry& entry : target.entries) {
      if (again) entry.followed_at = 0;
      if (entry.chance < std::max(least, std::min(4 * entry.followed_at, entry.followed_at + 0.4))) continue;
      leads.push_back({entry.hit.candidate, entry.chance - entry.followed_at, entry.chance});
      entry.followed_at = entry.chance;
    }
  }
  return leads;
}

double Ranking::min_luck() const { return std::ranges::min_element(targets_, {}, &Target::luck)->luck; }

double Ranking::share_like_finds() const {
  return (weights_[like_finds_from_left] + weights_[like_finds_from_right] + weights_[by_pattern]) /
         (1 - weights_[untried]);
}

}  // namespace quern::guess
