#include "ir/passes.h"

namespace quern::ir {

Program optimize(const Program& program, const Target& target) {
  // The second simplification folds the masks and carries that legalizing spells out.
  Program lowered = simplify(legalize(trim(simplify(program)), target.has_64_bits));
  if (target.multiply_pipe) lowered = lower_sums(lowered);
  return lower_logic(lowered, target.logic);
}

}  // namespace quern::ir
