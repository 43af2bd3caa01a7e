#include "prime/prime_job.h"

#include <algorithm>

#include "prime/test_worker.h"
#include "prime/tuning.h"
#include "support/error.h"
#include "support/text.h"

namespace quern::prime {
namespace {

constexpr u32 most_bits_a_word = 24;

u32 first_length(const PrimeTest& test) {
  if (!needs_transform(test.exponent)) return 0;
  if (!test.length) return length_for(test.exponent).value();
  const auto length = std::ranges::lower_bound(transform_lengths(), *test.length);
  if (length == transform_lengths().end() || test.exponent < least_exponent_for(*length) ||
      test.exponent > most_bits_a_word * *length)
    throw Error("a transform of {} words does not suit this exponent, which would take {}", *test.length,
                length_for(test.exponent).value());
  return *length;
}

// 2^p - 1 leaves 1 when divided by 3.
Big third_of(Big value, u32 exponent) {
  value += (3 - mpz_fdiv_ui(value.get_mpz_t(), 3)) % 3 * mersenne(exponent);
  mpz_divexact_ui(value.get_mpz_t(), value.get_mpz_t(), 3);
  return value;
}

}  // namespace

// Neither test applies to 3, which is prime by inspection.
u64 PrimeTest::iterations() const {
  return stop_at.value_or(kind == TestKind::prp && exponent != 2 ? exponent : exponent - 2);
}

std::string low_hex(const Big& residue, u32 bits) {
  Big low;
  mpz_fdiv_r_2exp(low.get_mpz_t(), residue.get_mpz_t(), bits);
  return fmt::format("{:0>{}}", low.get_str(16), bits / 4);
}

u32 parse_exponent(std::string_view text) {
  std::string digits = ascii_lower(trim_spaces(text));
  if (digits.starts_with("2^") && digits.ends_with("-1")) digits = digits.substr(2, digits.size() - 4);
  if (digits.starts_with('m')) digits.erase(0, 1);
  for (size_t end = digits.size(); end > 4 && (digits[end - 4] == ',' || digits[end - 4] == '_'); end -= 4)
    digits.erase(end - 4, 1);
  const std::optional<Big> number = parse_big(digits);
  if (!number) throw Error("'{:.100}' is not an exponent; for 2^9941-1, write 9941", printable(text));
  if (*number < 2 || *number > largest_exponent)
    throw Error("the exponent {:.100} is out of range: it must be from 2 to {}", digits, largest_exponent);
  const auto exponent = u32(number->get_ui());
  for (u32 factor = 2; factor * factor <= exponent; ++factor)
    if (exponent % factor == 0)
      throw Error("the exponent {0} is not prime, so neither is 2^{0}-1: it is a multiple of 2^{1}-1", exponent,
                  factor);
  return exponent;
}

bool needs_transform(u32 exponent) { return exponent >= least_transformed_exponent; }

std::unique_ptr<Arithmetic> PrimeJob::usual_arithmetic(Device& device, u32 exponent, u32 length) {
  if (device.gpu() == nullptr || length == 0) return open_gmp_arithmetic(exponent);
  return open_tuned_transform(*device.gpu(), exponent, length);
}

PrimeJob::PrimeJob(PrimeTest test, Opener opener)
    : test_(std::move(test)), opener_(std::move(opener)), first_length_(first_length(test_)) {
  const u64 whole = PrimeTest{test_.exponent, test_.kind}.iterations();
  if (test_.iterations() > whole)
    throw Error("this test has only {} iterations, so it cannot stop at {}", whole, *test_.stop_at);
  if (test_.fault_at > test_.iterations())
    throw Error("there are only {} iterations, so there can be no fault at {}", test_.iterations(), *test_.fault_at);
  state_.checked = state_.current = at_hand(reduce(test_.kind == TestKind::prp ? 3 : 4, test_.exponent));
}

Bytes PrimeJob::identity() const {
  return fmt::format("prime 1 2^{}-1 {}{}", test_.exponent, test_.kind == TestKind::prp ? "PRP-3" : "LL",
                     test_.stop_at ? fmt::format(" to {}", *test_.stop_at) : "");
}

// Bringing back a state takes the host about a second for 10^9 bits.
double PrimeJob::seconds_between_states() const { return std::max(0.5, test_.exponent * 1e-7); }

void PrimeJob::on_resumed(const Bytes& state) {
  if (!state.empty()) state_ = decode_test_state(state, test_.exponent);
}

void PrimeJob::on_finished(const Big& positions) {
  if (positions != size() || test_.stop_at || verdict_) return;
  require(state_.checked_iteration == test_.iterations(), "a test ended without its last check");
  const bool is_prp = test_.kind == TestKind::prp;
  const u32 p = test_.exponent;
  Big residue = p == 2   ? Big(int(is_prp))
                : is_prp ? third_of(third_of(state_.checked.get(), p), p)
                         : state_.checked.get();
  const bool is_prime = residue == int(is_prp);
  test_.on_verdict(verdict_.emplace(Verdict{is_prime, std::move(residue), state_.errors, last_length_}));
}

// The runner's state is the encoding of our own.
std::unique_ptr<Worker> PrimeJob::open(const std::shared_ptr<Device>& device, const Bytes& /*state*/) {
  return test_.kind == TestKind::prp ? make_prp_worker(*this, device) : make_lucas_lehmer_worker(*this, device);
}

}  // namespace quern::prime
