// Cuts positions into batches, and audits each batch by itself.
#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.h"
#include "tf/tf_job.h"

namespace quern::tf {
namespace {

// A batch asks for weaker witnesses, of fewer bits, so that about this many come from each.
constexpr double samples_a_batch = 12;
// The device's tally of those starts again after so many, or the slightest bias in the law would add up.
constexpr double samples_a_tally = 20'000;

// Enough for a count, and several times as fast as a real test.
bool passes_fermat(const Big& q) {
  Big power = 3;
  mpz_powm(power.get_mpz_t(), power.get_mpz_t(), q.get_mpz_t(), q.get_mpz_t());
  return power == 3;
}

u32 low_bits_of(const Big& residue) { return u32(residue.get_ui()) & ((1u << residue_bits) - 1); }

class TfWorker final : public runner::Worker {
 public:
  TfWorker(const TfJob& job, std::unique_ptr<Tester> tester)
      : job_(job), plan_(job.plan()), range_(job.rule().range()), tester_(std::move(tester)) {}

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) override {
    if (offer.empty() || budget == 0) return std::nullopt;
    const auto level = size_t(std::ranges::upper_bound(job_.starts(), offer.begin) - job_.starts().begin() - 1);
    const std::optional<u32> tile_rows = tester_->prepare(level);
    if (!tile_rows) return std::nullopt;
    Batch batch = cut(level, offer, budget, *tile_rows);
    const double primes = expected_primes(batch);
    const auto bits = u32(std::clamp<double>(std::ceil(std::log2(primes / samples_a_batch / 1.5)), 0, most_bits()));
    batch.mask = (1u << bits) - 1;
    const std::optional<Big> probe = random_prime(batch);
    batch.probe = probe ? low_bits_of(residue_of(range_.exponent, *probe)) : ~0u;
    tester_->submit(batch);

    const Interval taken{offer.begin, offer.begin + batch.rows * batch.classes};
    const auto poll = [=, this]() -> std::optional<runner::Completion> {
      std::optional<Harvest> harvest = tester_->poll();
      if (!harvest) return std::nullopt;
      return runner::Completion{.done = taken,
                                .hits = audit(batch, *harvest, probe, std::ldexp(primes, -int(bits))),
                                .audited = true,
                                .start = harvest->start,
                                .end = harvest->end,
                                .kernels = std::move(harvest->kernels)};
    };
    return runner::PendingLaunch{poll, batch.classes * cost_of(batch.rows), taken.size()};
  }

  bool busy() const override { return false; }
  void drop_unfinished() override {}

 private:
  u32 most_bits() const { return std::min(job_.rule().bits(), residue_bits); }
  static u64 cost_of(u64 rows) { return std::max<u64>(rows, 256); }

  // Whole classes if the offer starts with one and the budget allows, and otherwise a part of one.
  Batch cut(size_t index, const Interval& offer, u64 budget, u64 tile) const {
    const Level& level = plan_.levels[index];
    const Big rows = level.rows(), position = offer.begin - job_.starts()[index], first_row = position % rows;
    // Even with no sieve, and with residues far from random, the reports of so many rows fit.
    const u64 most = std::min({budget, u64(max_reports / 16) << most_bits(), max_tiles * tile});
    Batch batch{index, level.ks.begin + first_row * wheel, u32(Big(position / rows).get_ui()), 1,
                at_most(std::min<Big>(rows - first_row, offer.size()), most > tile ? most / tile * tile : most)};
    if (first_row + batch.rows == rows) batch.edge = u32(Big((level.ks.size() - 1) % wheel).get_ui()) + 1;
    if (batch.rows == rows)
      batch.classes = u32(at_most(offer.size() / rows, std::min(most / batch.rows, budget / cost_of(batch.rows) + 1)));
    batch.classes = std::min(batch.classes, u32(plan_.classes.size()) - batch.first_class);
    return batch;
  }

  u64 rows_in(const Batch& batch) const {
    u64 rows = 0;
    for (u32 i = 0; i < batch.classes; ++i) rows += batch.rows_of(plan_.classes[batch.first_class + i]);
    return rows;
  }

  // All prime candidates are in the classes that are kept.
  double expected_primes(const Batch& batch) const {
    const Interval ks{batch.first_k, batch.first_k + Big(batch.rows - 1) * wheel + batch.edge};
    return range_.expected_primes(ks) / ks.size().get_d() * wheel / all_classes_ * double(rows_in(batch));
  }

  // No sieve strikes it, so the device must get its residue. A short batch may have none.
  std::optional<Big> random_prime(const Batch& batch) {
    for (u64 tries = std::min<u64>(4 * batch.rows * batch.classes, 400); tries > 0; --tries) {
      const u32 class_of_k = plan_.classes[batch.first_class + random_() % batch.classes];
      const u64 row = random_() % batch.rows;
      if (row >= batch.rows_of(class_of_k)) continue;
      if (Big q = range_.candidate(batch.k_at(class_of_k, row)); is_prime(q)) return q;
    }
    return std::nullopt;
  }

  std::set<Big> confirmed_reports(const Batch& batch, const Harvest& harvest) const {
    std::set<Big> candidates;
    for (const Report& report : harvest.reports) {
      if (report.class_index - batch.first_class >= batch.classes ||
          report.row >= batch.rows_of(plan_.classes[report.class_index]))
        throw DeviceError("it reported a candidate that it was not given");
      const Big q = range_.candidate(batch.k_at(plan_.classes[report.class_index], report.row));
      const bool was_asked = ((report.residue ^ 1) & batch.mask) == 0 || report.residue == batch.probe;
      if (!was_asked || low_bits_of(residue_of(range_.exponent, q)) != report.residue)
        throw DeviceError("it got a wrong residue for the candidate {}", q.get_str());
      candidates.insert(q);
    }
    return candidates;
  }

  // Returns the witnesses.
  std::vector<runner::AnyHit> audit(const Batch& batch, const Harvest& harvest, const std::optional<Big>& probe,
                                    double expected) {
    if (harvest.rows != u32(rows_in(batch))) throw DeviceError("it left out some of the candidates of a launch");
    const std::set<Big> candidates = confirmed_reports(batch, harvest);
    if (probe && !candidates.contains(*probe)) throw DeviceError("it lost the candidate {}", probe->get_str());
    std::vector<runner::AnyHit> witnesses;
    for (const Big& q : candidates) {
      if (!job_.rule().objection_to(q)) witnesses.emplace_back(q);
      if ((q != probe || ((batch.probe ^ 1) & batch.mask) == 0) && passes_fermat(q)) ++samples_;
    }
    expected_samples_ += expected;
    if (job_.rule().follows_poisson() && chance_of_at_most(samples_, 0.99 * expected_samples_) < 1e-13)
      throw DeviceError("it found {} witnesses where {:.0f} were expected, so it loses candidates", samples_,
                        expected_samples_);
    if (expected_samples_ > samples_a_tally) std::tie(samples_, expected_samples_) = std::pair(0u, 0.0);
    return witnesses;
  }

  const TfJob& job_;
  const TesterPlan& plan_;
  const Range& range_;
  const double all_classes_ = double(range_.classes().size());
  std::unique_ptr<Tester> tester_;
  std::mt19937_64 random_{std::random_device()()};
  u64 samples_ = 0;
  double expected_samples_ = 0;
};

}  // namespace

std::unique_ptr<runner::Worker> make_tf_worker(const TfJob& job, std::unique_ptr<Tester> tester) {
  return std::make_unique<TfWorker>(job, std::move(tester));
}

}  // namespace quern::tf
