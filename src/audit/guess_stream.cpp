#include "audit/guess_stream.h"

namespace quern::audit {
namespace {

// With a second key for its number, no two guesses are mistaken for each other.
u32 check_of(std::string_view guess) { return u32(std::hash<std::string_view>()(guess)) | 1; }

}  // namespace

GuessStream::GuessStream(Plan& plan, u64 max_checked, double foresight)
    : plan_(plan), enumerator_(plan.options()), checks_left_(max_checked), foresight_(foresight) {}

bool GuessStream::catch_up(bool waits) {
  const auto add = [&](const Product& product) { enumerator_.add(product.frames, product.fillers, product.share); };
  for (const std::vector<Product>& lessons = plan_.lessons(); lessons_ < lessons.size();) add(lessons[lessons_++]);
  for (; Stock::tops[stages_] > enumerator_.next_chance(); std::ranges::for_each(plan_.stage(stages_++).get(), add))
    if (!waits && !plan_.stage(stages_).is_ready()) return false;
  for (size_t later = stages_; foresight_ * Stock::tops[later] > enumerator_.next_chance(); ++later) plan_.stage(later);
  return true;
}

double GuessStream::chance() {
  catch_up(true);
  return enumerator_.next_chance();
}

std::vector<keyspace::Parcel> GuessStream::take(u64 count, u64 min_splice) {
  constexpr u64 max_at_once = 1 << 17;
  chance();
  if (checks_left_ == 0) return enumerator_.take(count, min_splice, Stock::tops[stages_]);
  StringList fresh;
  Bytes guess;
  for (const keyspace::Parcel& parcel :
       enumerator_.take(std::min({count, checks_left_, max_at_once}), 0, Stock::tops[stages_])) {
    for (u64 i = 0; i < parcel[0].size(); ++i, checks_left_ -= u64(checks_left_ != 0)) {
      parcel[0].spell(i, guess);
      if ((guess.size() >= plan_.options().min_length || guess.empty()) &&
          std::exchange((*seen_)[key_of(guess)], check_of(guess)) != check_of(guess))
        fresh.add(guess);
    }
  }
  if (fresh.size() == 0) return {};
  return {keyspace::Parcel{keyspace::splice_of(fresh)}};
}

void GuessStream::skip_to(double chance) {
  for (u64 count = 1; this->chance() > chance; count += count / 16 + 1) take(count, 0);
}

bool GuessStream::has_had(std::string_view guess) const { return seen_->at(key_of(guess)) == check_of(guess); }

std::function<bool(std::string_view)> GuessStream::needless() const {
  if (checks_left_ != 0) return {};
  return [seen = seen_, shortest = plan_.options().min_length](std::string_view guess) {
    return guess.size() < shortest || seen->at(key_of(guess)) == check_of(guess);
  };
}

}  // namespace quern::audit
