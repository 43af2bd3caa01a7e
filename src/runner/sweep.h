// A job whose positions are independent, so that any number of devices and ranks can share them.
#pragma once

#include <functional>
#include <span>
#include <utility>

#include "runner/checkpoint.h"
#include "runner/job.h"

namespace quern::runner {

// What the runner needs of a sweep. Derive from SweepOf, which gives the hits their type.
class Sweep : public Job {
 public:
  virtual void set_seed(u64 /*seed*/) {}
  // For a job whose input is still arriving: takes it in, and says whether the size may yet grow.
  virtual bool grow() { return false; }
  // For a job whose positions an earlier release counted in another way.
  virtual void upgrade(Checkpoint& /*saved*/) {}
  virtual bool goal_met() const { return false; }
  // Whether its hits leave less to look for.
  virtual bool narrows_with_hits() const { return false; }
  // For a job that keeps its own record of its results: the positions that are in it. Its checkpoint then only says
  // how it was started and how long it has run, and no hits are logged.
  virtual std::optional<IntervalSet> own_progress() const { return std::nullopt; }

  virtual Bytes record_of_any(const AnyHit& hit) const = 0;
  virtual AnyHit confirm_any(const Bytes& record) const = 0;
  virtual bool accept_any(const AnyHit& hit) = 0;
  virtual void deliver(std::vector<AnyHit> news) = 0;
  virtual std::vector<AnyHit> take_known_hits() = 0;
};

// `Base` is a kind of Sweep whose workers serve several types of hit.
template <class Hit, class Base = Sweep>
class SweepOf : public Base {
 public:
  using Base::Base;

  // What a checkpoint or another rank is told of a hit, and the hit computed again from that.
  virtual Bytes record_of(const Hit& hit) const = 0;
  virtual Hit confirm(const Bytes& record) const = 0;
  // Takes note of a hit whose work has been counted, and says whether it is news.
  virtual bool accept(const Hit& hit) = 0;

  // The sink gets each hit that is news, on the thread that runs the job. Those of earlier runs come first.
  void deliver_to(std::function<void(std::span<const Hit>)> sink) { sink_ = std::move(sink); }
  // Hits that need no search. They are counted before any other work.
  void set_known_hits(std::vector<Hit> hits) {
    known_.assign(std::move_iterator(hits.begin()), std::move_iterator(hits.end()));
  }

 private:
  Bytes record_of_any(const AnyHit& hit) const final { return record_of(std::any_cast<const Hit&>(hit)); }
  AnyHit confirm_any(const Bytes& record) const final { return confirm(record); }
  bool accept_any(const AnyHit& hit) final { return accept(std::any_cast<const Hit&>(hit)); }
  std::vector<AnyHit> take_known_hits() final { return std::exchange(known_, {}); }

  void deliver(std::vector<AnyHit> news) final {
    std::vector<Hit> hits;
    hits.reserve(news.size());
    for (AnyHit& hit : news) hits.push_back(std::move(std::any_cast<Hit&>(hit)));
    if (sink_ && !hits.empty()) sink_(hits);
  }

  std::function<void(std::span<const Hit>)> sink_;
  std::vector<AnyHit> known_;
};

}  // namespace quern::runner
