#include "runner/cluster.h"

#include <utility>

#include "base/gcrypt.h"
#include "base/record.h"
#include "runner/runner.h"
#include "runner/scheduler.h"

namespace quern::runner {
namespace {

Record message(std::string_view kind) { return Record().add("kind", kind); }

class Follower {
 public:
  Follower(Network& network, Sweep& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
           Listener& listener)
      : network_(network),
        job_(job),
        listener_(listener),
        scheduler_(job, monitored, throttle, listener, [this](const Counted& work) { report(work); }) {}

  void run(Clock& clock) {
    for (;;) {
      const double now = clock.now();
      while (const auto received = network_.receive()) obey(Record::decode(received->contents), now);
      if (listener_.next_command() == Command::quit && !give_up_at_) {
        send(message("quit"));
        give_up_at_ = now + interrupt_grace_seconds / 2;
        stop();
      }
      const double wake = greeted_ ? scheduler_.step(now) : now + 1;
      if (scheduler_.failure() || (stopping_ && scheduler_.idle()) || (give_up_at_ && now >= *give_up_at_)) break;
      if (greeted_ && !stopping_) ask_for_work(now);
      clock.sleep_until(std::min(wake, now + 0.01));
    }
    send(message("gone").add("failure", scheduler_.failure().value_or("")));
  }

 private:
  void send(const Record& record) { network_.send(0, record.encode()); }

  void obey(const Record& order, double now) {
    const Bytes& kind = order.one("kind");
    if (kind == "hello") {
      if (order.one("job") != checksum(job_.identity()))
        throw Error("rank {} has another job than rank 0; give every rank the same command and files", network_.rank());
      job_.set_seed(order.number("seed").get_ui());
      greeted_ = true;
    } else if (kind == "work") {
      const IntervalSet work = IntervalSet::from_text(order.one("positions"));
      scheduler_.pool().add(work);
      ask_at_ = work.empty() ? now + 0.2 : now;  // a rank that fails may still give some back
    } else if (kind == "found") {
      for (const Bytes& hit : order.all("hit")) job_.accept_any(job_.confirm_any(hit));
    } else {
      stop();
    }
  }

  void stop() {
    stopping_ = true;
    scheduler_.wind_down();
  }

  void ask_for_work(double now) {
    const Big one_second = std::max(scheduler_.speed(), 65536.0);
    if (!ask_at_ || now < *ask_at_ || 2 * scheduler_.pool().size() > one_second) return;
    send(message("ask").add("count", one_second.get_str()).add("worked", scheduler_.has_worked() ? "1" : "0"));
    ask_at_.reset();
  }

  void report(const Counted& work) {
    Record record = message("done");
    record.add("positions", work.done.to_text());
    for (const AnyHit& hit : work.hits)
      if (job_.accept_any(hit)) record.add("hit", job_.record_of_any(hit));
    send(record);
  }

  Network& network_;
  Sweep& job_;
  Listener& listener_;
  Scheduler scheduler_;
  bool greeted_ = false, stopping_ = false;
  std::optional<double> ask_at_ = 0;  // empty while a request is on its way
  std::optional<double> give_up_at_;
};

}  // namespace

Leader::Leader(Network* network, const Sweep* job, u64 seed, Listener& listener)
    : network_(network), job_(job), listener_(listener) {
  for (int rank = 1; network != nullptr && rank < network->ranks(); ++rank) {
    network->send(rank,
                  message("hello").add("job", checksum(job->identity())).add("seed", std::to_string(seed)).encode());
    lent_[rank] = {};
  }
}

void Leader::serve(IntervalSet& pool, const std::function<void(Counted)>& count) {
  // Bounded, so that ranks with a flood of hits cannot starve this one's devices or its signals.
  for (size_t turns = 4 * lent_.size(); turns > 0; --turns) {
    const auto received = network_->receive();
    if (!received) return;
    const Record record = Record::decode(received->contents);
    const Bytes& kind = record.one("kind");
    IntervalSet& lent = lent_.at(received->from);
    if (kind == "ask") {
      has_worked_ |= record.number("worked") != 0;
      const IntervalSet work = pool.take(record.number("count"));
      lent.add(work);
      network_->send(received->from, message("work").add("positions", work.to_text()).encode());
    } else if (kind == "done") {
      Counted work{IntervalSet::from_text(record.one("positions")), {}, {}};
      for (const Bytes& hit : record.all("hit")) work.hits.push_back(job_->confirm_any(hit));
      lent.remove(work.done);
      count(std::move(work));
    } else if (kind == "quit") {
      asked_to_quit_ = true;
    } else {
      if (const Bytes& failure = record.one("failure"); !failure.empty())
        listener_.on_warning(
            fmt::format("rank {}: {}; its unconfirmed work goes to the others", received->from, failure));
      pool.add(lent);
      lent_.erase(received->from);
    }
  }
}

void Leader::share(const std::vector<AnyHit>& hits) {
  if (hits.empty() || lent_.empty() || !job_->narrows_with_hits() || job_->goal_met()) return;
  Record record = message("found");
  for (const AnyHit& hit : hits) record.add("hit", job_->record_of_any(hit));
  for (const auto& [rank, work] : lent_) network_->send(rank, record.encode());
}

void Leader::stop() {
  for (const auto& [rank, work] : lent_) network_->send(rank, message("stop").encode());
}

void follow(Network& network, Job& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
            Listener& listener, Clock& clock) {
  Follower(network, dynamic_cast<Sweep&>(job), monitored, throttle, listener).run(clock);
}

}  // namespace quern::runner
