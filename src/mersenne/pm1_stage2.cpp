#include "mersenne/pm1_stage2.h"

namespace quern::mersenne {
namespace {

// A walk goes through x^(n^2) for equally spaced n by finite differences, of which the second is constant.
constexpr bigmul::Register walker = 2, first_difference = 3;
constexpr bigmul::Slot second_difference = 0, centre_slot = 1;

}  // namespace

Stage2::Stage2(Pairing pairing) : pairing_(std::move(pairing)), covered_(pairing_.after()) {
  plan_order(1, 2);
  for (u32 at = 1, slot = other_slots; const u32 offset : pairing_.plan().offsets) {
    for (; at != offset; at += 2) plan_move();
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

void Stage2::plan_move() {
  planned_.emplace_back([](bigmul::Arithmetic& on) { on.multiply(walker, first_difference); });
  planned_.emplace_back(
      [](bigmul::Arithmetic& on) { on.multiply_by_kept(first_difference, second_difference, std::nullopt); });
}

void Stage2::plan_centre() {
  const std::vector<u32> indices = pairing_.take();
  if (!indices.empty()) planned_.emplace_back([](bigmul::Arithmetic& on) { on.keep(centre_slot, walker); });
  for (const u32 index : indices)
    planned_.emplace_back(
        [index](bigmul::Arithmetic& on) { on.multiply_by_kept(accumulator, centre_slot, other_slots + index); });
  plan_move();
}

u64 Stage2::advance(bigmul::Arithmetic& arithmetic, u64 maximum) {
  for (u64 done = 0; done < maximum; ++done) {
    if (planned_.empty()) {
      covered_ = pairing_.covered();
      if (pairing_.is_done()) return done;
      plan_centre();
    }
    planned_.front()(arithmetic);
    planned_.pop_front();
  }
  return maximum;
}

}  // namespace quern::mersenne
