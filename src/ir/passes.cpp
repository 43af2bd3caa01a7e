#include "ir/passes.h"

namespace quern::ir {

Program optimize(const Program& program, const Target& target) {
  Program lowered = trim(simplify(program));
  if (target.rows_branch_together) lowered = mask_branches(lowered);
  const Wide wide = target.wide == Wide::lanes && !repays_wide_lanes(lowered) ? Wide::nothing : target.wide;
  // The second simplification folds the masks and carries that legalizing spells out.
  lowered = simplify(legalize(lowered, wide));
  if (target.sums != Sums::as_written) lowered = lower_sums(lowered, target.sums);
  return lower_logic(lowered, target.logic);
}

}  // namespace quern::ir
