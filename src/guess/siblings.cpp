#include "guess/siblings.h"

#include <cmath>

namespace quern::guess {
namespace {

// A family has this many names on average, and it would have shown more of them with the other chance.
constexpr double families_a_name = 0.3;
// Weak hashes have more collisions among similar texts than luck would give, and far more among the last bytes.
constexpr double more_collisions = 4, more_in_last_bytes = 64;

struct Claim {
  u32 target, hit;
  double odds, odds_of_collision, rest;
};

// What each sibling has from the others.
void add_claims(std::span<const Sibling> family, std::span<const Suspect> targets, bool is_linear,
                std::vector<Claim>& claims) {
  const double share = share_of_a_family(targets.size());
  std::map<u32, std::pair<double, u32>> best_by_context;
  for (const Sibling& one : family) {
    auto& best = best_by_context[one.trait->context];
    best = std::max(best, {std::log1p(share * one.trait->rest / targets[one.target].evidence), one.target});
  }
  std::map<u32, double> by_target;
  double all = 0;
  for (const auto& [context, best] : best_by_context) all += best.first, by_target[best.second] += best.first;
  for (const Sibling& one : family) {
    const auto& [of_context, its_target] = best_by_context[one.trait->context];
    const double others = all - by_target[one.target] - (its_target != one.target ? of_context : 0);
    if (others < 0.1) continue;
    const double factor = families_a_name * double(targets.size()) * std::expm1(std::min(others, 300.0));
    const double collision = one.trait->kind != Trait::Kind::head && !is_linear ? 0
                             : one.trait->is_nearly_all                         ? more_in_last_bytes
                                                                                : more_collisions;
    claims.push_back({one.target, one.hit, factor * one.trait->chance, factor * collision * targets[one.target].luck,
                      share * one.trait->rest});
  }
}

}  // namespace

Support support_of(std::vector<Sibling> siblings, size_t hits, std::span<const Suspect> targets, bool is_linear) {
  std::vector<std::pair<u64, u32>> order;
  for (u32 i = 0; i < siblings.size(); ++i) order.emplace_back(siblings[i].trait->key, i);
  std::ranges::sort(order);
  std::vector<Claim> claims;
  std::vector<Sibling> family;
  for (size_t i = 0; i < order.size(); ++i) {
    family.push_back(siblings[order[i].second]);
    if (i + 1 < order.size() && order[i + 1].first == order[i].first) continue;
    if (family.size() > 1) add_claims(family, targets, is_linear, claims);
    family.clear();
  }

  // Families that claim one target are rivals, as when two heads reach the same state. So they share a denominator.
  std::vector<double> rivals(targets.size(), 1);
  for (const Claim& claim : claims)
    rivals[claim.target] = std::max(rivals[claim.target], 1 + claim.odds + claim.odds_of_collision);
  Support support{std::vector<double>(hits), std::vector<double>(targets.size())};
  for (const Claim& claim : claims) {
    const double unit = claim.rest / rivals[claim.target];
    support.for_hits[claim.hit] = std::max(support.for_hits[claim.hit], claim.odds * unit);
    support.for_untried[claim.target] = std::max(support.for_untried[claim.target], claim.odds_of_collision * unit);
  }
  return support;
}

}  // namespace quern::guess
