// On NVIDIA's chips the logic pipe limits a hash. It adds a rotation in one instruction (LEA.HI), and the other
// additions can run on the multiply pipe beside it, provided the compiler cannot merge two of them into an IADD3.
#include <algorithm>

#include "ir/passes.h"
#include "ir/rewrite.h"
#include "ir/value.h"

namespace quern::ir {
namespace {

bool is_hot(const Graph& graph, Id id) { return graph.in_loop(id) || (graph.axes(id) & axis::cell) == axis::cell; }

// An old term of a sum as a rotation that the addition can absorb, if it can be one:
// rotl(x, a) ^ rotl(x, b) == rotl(x ^ rotl(x, b - a), a)
std::optional<Value> as_rotation(Rewriter& rewriter, Id term) {
  const Graph& before = rewriter.before();
  if (!rewriter.used_once(term) || !is_hot(before, term)) return std::nullopt;
  if (before[term].op == Op::rotl) return Value(rewriter.after(), rewriter.replacement(term));
  if (before[term].op != Op::bit_xor) return std::nullopt;
  const std::vector<Id> parts = rewriter.terms(term, [](Id) { return true; });
  const Node first = before[parts[0]];
  const auto fits = [&](Id part) { return before[part].op == Op::rotl && before[part].in[0] == first.in[0]; };
  if (!std::ranges::all_of(parts, fits)) return std::nullopt;
  const Value x(rewriter.after(), rewriter.replacement(first.in[0]));
  Value mixed = x;
  for (size_t i = 1; i < parts.size(); ++i) mixed = mixed ^ rotl(x, int(before[parts[i]].detail - first.detail));
  return rotl(mixed, int(first.detail));
}

}  // namespace

Program lower_sums(const Program& program, Sums sums) {
  Rewriter rewriter(program);
  const Graph& before = program.graph;
  u32 products = 0, sums_of_three = 0;  // the first in turns of the multiply pipe
  return rewriter.run([&](Id old, const Node& node) {
    Graph& graph = rewriter.after();
    if (is_hot(before, old)) products += node.op == Op::mul ? 1 : node.op == Op::mul_high ? 2 : 0;
    if (node.op != Op::add || node.width != 32 || !is_hot(before, old)) return graph.add(node);
    std::vector<Value> plain, absorbed;  // a rotation or a product brings its own addition
    const auto same_stage = [&](Id inner) {
      return is_hot(before, inner) && before.loop_of(inner) == before.loop_of(old);
    };
    for (const Id term : rewriter.terms(old, same_stage)) {
      if (const auto rotation = as_rotation(rewriter, term))
        absorbed.push_back(*rotation);
      else if (before[term].op == Op::mul && rewriter.used_once(term) && same_stage(term))
        absorbed.emplace_back(graph, rewriter.replacement(term));
      else
        plain.emplace_back(graph, rewriter.replacement(term));
    }
    if (plain.empty()) {
      plain.push_back(absorbed.back());
      absorbed.pop_back();
    }
    const auto is_uniform = [&](Value term) { return (graph.axes(term.id()) & ~axis::job) == 0; };
    std::ranges::stable_sort(plain, {}, [&](Value term) {
      return std::tuple(!is_uniform(term), is_hot(graph, term.id()), graph.depth(term.id()));
    });
    // Where products crowd that pipe, a few sums are better off as one IADD3, spread out. A rainbow step gains 5%.
    const bool stays =
        sums == Sums::varying_by_multiply && plain.size() == 3 && products >= 3 && ++sums_of_three % 4 == 0;
    if (stays) products -= 3;
    const bool multiplies_uniform = sums == Sums::all_by_multiply && plain.size() > 2;
    Value sum = plain[0];
    for (size_t i = 1; i < plain.size(); ++i) {
      const bool multiplies =
          is_uniform(plain[0]) && i <= 2 ? i == 2 || multiplies_uniform : (plain.size() - i) % 2 == 1;
      sum = plain[i].apply(multiplies && !stays ? Op::add_by_multiply : Op::add, sum);
    }
    for (const Value term : absorbed) sum = term + sum;
    return sum.id();
  });
}

}  // namespace quern::ir
