// Where a primality test stands, in a form that depends on no transform or device. docs/formats.md describes it.
#pragma once

#include "bigmul/arithmetic.h"

namespace quern::mersenne {

struct TestState {
  u64 errors = 0;  // that checks have caught

  u64 checked_iteration = 0;
  bigmul::Residue checked{};

  u64 iteration = 0;
  bigmul::Residue current{};

  // Of the Gerbicz check: the product of the residues that start a block, from the checked one to before the current.
  u64 block = 0, next_check = 0;
  bigmul::Residue product = bigmul::at_hand(0);

  u32 shift = 0;  // that a Lucas-Lehmer test began with; the residues here are without it

  void go_back() {
    iteration = checked_iteration;
    current = checked;
    product = bigmul::at_hand(0);
  }
};

Bytes encode(const TestState& state, bigmul::Modulus modulus);
TestState decode_test_state(std::string_view bytes, bigmul::Modulus modulus);
// For a saved state that its test could never have reached.
[[noreturn]] void refuse_state();

}  // namespace quern::mersenne
