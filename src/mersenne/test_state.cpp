#include "mersenne/test_state.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace quern::mersenne {
namespace {

// A prime is no multiple of 64, so there is room for the one more bit of 2^p.
size_t residue_bytes(bigmul::Modulus modulus) { return size_t(8) * divide_up(modulus.exponent, 64u); }

}  // namespace

Bytes encode(const TestState& state, bigmul::Modulus modulus) {
  Bytes bytes = fmt::format("{} {} {} {} {} {}{}\n", state.shift == 0 ? 1 : 2, state.errors, state.checked_iteration,
                            state.iteration, state.block, state.next_check,
                            state.shift == 0 ? "" : fmt::format(" {}", state.shift));
  // GMP copies whole words, and fast, only to where they are aligned.
  bytes.insert(bytes.size() - 1, round_up<size_t>(bytes.size(), 8) - bytes.size(), ' ');
  size_t at = bytes.size();
  bytes.resize(at + 3 * residue_bytes(modulus));
  for (const bigmul::Residue& residue : {state.checked, state.current, state.product}) {
    mpz_export(&bytes[at], nullptr, -1, 8, -1, 0, residue.get().get_mpz_t());
    at += residue_bytes(modulus);
  }
  return bytes;
}

void refuse_state() { throw Error("the checkpoint does not fit this test; start again with --fresh"); }

TestState decode_test_state(std::string_view bytes, bigmul::Modulus modulus) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  const std::vector<std::string_view> fields = split(trim_spaces(line.substr(0, 200)), ' ');
  if (fields.empty() || (fields[0] != "1" && fields[0] != "2"))
    throw Error("the checkpoint is from a newer version; upgrade quern, or start again with --fresh");
  const size_t size = residue_bytes(modulus);
  const bool has_shift = fields[0] == "2";
  if (fields.size() != (has_shift ? 7 : 6) || bytes.size() != line.size() + 1 + 3 * size) refuse_state();
  const auto number = [&](size_t field) {
    const std::optional<Big> value = parse_big(fields[field]);
    if (!value) refuse_state();
    return at_most(*value, ~u64(0));
  };
  const auto residue = [&](size_t index) {
    Big value;
    mpz_import(value.get_mpz_t(), size / 8, -1, 8, -1, 0, &bytes[line.size() + 1 + index * size]);
    return bigmul::at_hand(reduce(std::move(value), modulus));
  };
  const u64 shift = has_shift ? number(6) : 0;
  if (shift >= modulus.exponent) refuse_state();
  return {number(1), number(2), residue(0), number(3), residue(1), number(4), number(5), residue(2), u32(shift)};
}

}  // namespace quern::mersenne
