// One search's way through the plan.
#pragma once

#include "audit/plan.h"

namespace quern::audit {

class GuessStream {
 public:
  // The host spells the first `max_checked` guesses out, and drops those that came before. A stage is begun once the
  // guesses are no more than `foresight` times as likely as its own.
  GuessStream(Plan& plan, u64 max_checked, double foresight);

  // Whether the next two would answer without waiting for a stage.
  bool is_ready() { return catch_up(false); }
  // Of the next guess, or 0 at the end.
  double chance();
  // At most `count`, unless `min_splice` asks for more. It may be empty before the end.
  std::vector<keyspace::Parcel> take(u64 count, u64 min_splice);
  // Passes over the guesses that are likelier.
  void skip_to(double chance);

  bool has_had(std::string_view guess) const;
  // For the guesses after the checked ones: whether one is too short, or was among those. Empty until then.
  std::function<bool(std::string_view)> needless() const;

 private:
  bool catch_up(bool waits);

  Plan& plan_;
  keyspace::Enumerator enumerator_;
  size_t stages_ = 0, lessons_ = 0;
  u64 checks_left_;
  double foresight_;
  std::shared_ptr<CountTable> seen_ = std::make_shared<CountTable>();
};

}  // namespace quern::audit
