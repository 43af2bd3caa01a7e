#include "mersenne/pm1_stage2.h"

namespace quern::mersenne {
namespace {

// A walk goes through x^(n^2) for equally spaced n by finite differences, of which the second is constant.
constexpr bigmul::Register walker = 2, first_difference = 3, checker = 4;
constexpr bigmul::Slot second_difference = 0, centre_slot = 1;

// A direct power, with the loads and reads of a check.
constexpr u64 products_of_a_check_without_table = 100;

}  // namespace

Stage2::Stage2(Pairing pairing, u32 check_ratio)
    : pairing_(std::move(pairing)),
      covered_(pairing_.after()),
      products_between_checks_(check_ratio * (pairing_.plan().offsets.size() + products_of_a_check_without_table)) {
  plan_order(1, 2);
  for (u32 at = 1, slot = other_slots; const u32 offset : pairing_.plan().offsets) {
    for (; at != offset; at += 2) plan_centre_slot(), plan_move();
    planned_.emplace_back([to = slot++](bigmul::Arithmetic& on) { on.keep(to, walker); });
  }
  plan_order(pairing_.centre(), pairing_.plan().stride);
}

void Stage2::plan_power(bigmul::Register to, const Big& power) {
  planned_.emplace_back(
      [to, is_one = power == 0](bigmul::Arithmetic& on) { is_one ? on.load(to, 1) : on.copy(to, base); });
  for (size_t bit = mpz_sizeinbase(power.get_mpz_t(), 2) - 1; bit-- != 0;) {
    planned_.emplace_back([to](bigmul::Arithmetic& on) { on.square(to, 1, 0); });
    if (mpz_tstbit(power.get_mpz_t(), bit) != 0)
      planned_.emplace_back([to](bigmul::Arithmetic& on) { on.multiply(to, base); });
  }
}

void Stage2::plan_order(u64 from, u64 stride) {
  plan_power(walker, Big(2 * stride) * stride);
  planned_.emplace_back([](bigmul::Arithmetic& on) { on.keep(second_difference, walker); });
  plan_power(first_difference, Big(2 * from + stride) * stride);
  plan_power(walker, Big(from) * from);
}

void Stage2::plan_centre_slot() {
  planned_.emplace_back([](bigmul::Arithmetic& on) { on.keep(centre_slot, walker); });
}

void Stage2::plan_move() {
  // By way of the slot, so that the check covers that too.
  planned_.emplace_back([](bigmul::Arithmetic& on) {
    on.copy(walker, first_difference);
    on.multiply_by_kept(walker, centre_slot, std::nullopt);
  });
  planned_.emplace_back(
      [](bigmul::Arithmetic& on) { on.multiply_by_kept(first_difference, second_difference, std::nullopt); });
}

void Stage2::plan_centre() {
  const std::vector<u32> indices = pairing_.take();
  plan_centre_slot();
  for (const u32 index : indices)
    planned_.emplace_back(
        [index](bigmul::Arithmetic& on) { on.multiply_by_kept(accumulator, centre_slot, other_slots + index); });
  plan_move();
  unchecked_products_ += indices.size() + 2;
}

bool Stage2::wants_check() const {
  return planned_.empty() && unchecked_products_ != 0 &&
         (pairing_.is_done() || unchecked_products_ >= products_between_checks_);
}

void Stage2::plan_check(const bigmul::Residue& stage_1, const bigmul::Residue& accumulated) {
  unchecked_products_ = 0;
  check_ = Check{pairing_.covered()};
  Big power = Big(pairing_.centre()) * pairing_.centre();
  planned_.emplace_back([](bigmul::Arithmetic& on) { on.copy(checker, walker); });
  for (u32 slot = other_slots; const u32 offset : pairing_.plan().offsets) {
    power += u64(offset) * offset;
    planned_.emplace_back(
        [entry = slot++](bigmul::Arithmetic& on) { on.multiply_by_kept(checker, entry, std::nullopt); });
  }
  planned_.emplace_back([this](bigmul::Arithmetic& on) { check_->walked = on.read(checker); });
  planned_.emplace_back([stage_1](bigmul::Arithmetic& on) { on.load(base, stage_1.get()); });
  plan_power(checker, power);
  planned_.emplace_back([this](bigmul::Arithmetic& on) { check_->direct = on.read(checker); });
  planned_.emplace_back([accumulated](bigmul::Arithmetic& on) { on.load(checker, accumulated.get()); });
  planned_.emplace_back([this](bigmul::Arithmetic& on) {
    on.multiply(accumulator, checker);
    check_->accumulated = on.read(accumulator);
    queued_check_ = std::exchange(check_, std::nullopt);
  });
}

u64 Stage2::advance(bigmul::Arithmetic& arithmetic, u64 maximum) {
  for (u64 done = 0; done < maximum; ++done) {
    if (planned_.empty()) {
      covered_ = pairing_.covered();
      if (pairing_.is_done() || wants_check()) return done;
      plan_centre();
    }
    planned_.front()(arithmetic);
    planned_.pop_front();
  }
  return maximum;
}

}  // namespace quern::mersenne
