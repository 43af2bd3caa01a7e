#include "lang/evaluator.h"

#include <utility>

namespace quern::lang {
namespace {

using Wide = std::int64_t;

Wide as_signed(u64 value, Type type) { return Wide(value << (64 - type.bits)) >> (64 - type.bits); }

u64 divide(u64 a, u64 b, Type type, bool remainder) {
  if (b == 0) return remainder ? a : 0;
  if (!type.is_signed) return remainder ? a % b : a / b;
  if (as_signed(b, type) == -1) return remainder ? 0 : 0 - a;  // the lowest number has no opposite
  return u64(remainder ? as_signed(a, type) % as_signed(b, type) : as_signed(a, type) / as_signed(b, type));
}

u64 calculate(Expression::Kind kind, u64 a, u64 b, Type type) {
  using enum Expression::Kind;
  const u64 amount = b % type.bits;
  switch (kind) {
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case Expression::Kind::divide:
    case remainder: return lang::divide(a, b, type, kind == remainder);
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case shift_left: return a << amount;
    case shift_right: return type.is_signed ? u64(as_signed(a, type) >> amount) : a >> amount;
    case rotate_left: return amount == 0 ? a : a << amount | a >> (type.bits - amount);
    case equal: return u64(a == b);
    default: return u64(type.is_signed ? as_signed(a, type) < as_signed(b, type) : a < b);
  }
}

class Evaluator {
 public:
  Evaluator(const Source& source, std::string_view text) : source_(source), text_(text) {}

  u64 call(const Function& function, std::vector<u64> arguments) {
    if (steps_ > max_steps(text_.size())) source_.fail_as_too_long(function.place, text_.size());
    arguments.resize(function.variables.size());
    std::swap(variables_, arguments);
    const u64 result = run(function.body) == Flow::returned ? returned_ : 0;
    variables_ = std::move(arguments);
    return result;
  }

 private:
  enum class Flow { on, broke, continued, returned };

  u64 value_of(const Expression& expression) { return unmasked(expression) & expression.type.mask(); }
  u64 value_of(const Statement& statement) { return statement.value ? value_of(*statement.value) : 0; }

  u64 unmasked(const Expression& expression) {
    using enum Expression::Kind;
    ++steps_;
    const auto part = [&](size_t i) { return value_of(expression.parts[i]); };
    switch (expression.kind) {
      case number: return expression.value;
      case variable: return variables_[expression.value];
      case length: return text_.size();
      case call: {
        std::vector<u64> arguments(expression.parts.size());
        for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = part(i);
        return this->call(source_.functions[expression.value], std::move(arguments));
      }
      default: break;
    }
    const u64 a = part(0);
    const Type type = expression.parts[0].type;
    switch (expression.kind) {
      case assign: return variables_[expression.value] = a;
      case first: return part(1), a;
      case last: return part(1);
      case choose: return part(a != 0 ? 1 : 2);
      case convert: return type.is_signed ? u64(as_signed(a, type)) : a;
      case byte: return a - text_address < text_.size() ? u8(text_[a - text_address]) : 0;
      case entry:
        return a < source_.tables[expression.value].entries.size() ? source_.tables[expression.value].entries[a] : 0;
      default: return calculate(expression.kind, a, part(1), type);
    }
  }

  Flow run_from(const Statement& block, size_t first) {
    for (size_t i = first; i < block.parts.size(); ++i)
      if (const Flow flow = run(block.parts[i]); flow != Flow::on) return flow;
    return Flow::on;
  }

  Flow run_loop(const Statement& loop) {
    for (bool is_tested = loop.kind == Statement::Kind::loop; !is_tested || value_of(loop) != 0; is_tested = true) {
      if (steps_ > max_steps(text_.size())) source_.fail_as_too_long(loop.place, text_.size());
      const Flow flow = run(loop.parts[0]);
      if (flow == Flow::returned) return flow;
      if (flow == Flow::broke) break;
      run(loop.parts[1]);
    }
    return Flow::on;
  }

  Flow run_switch(const Statement& select) {
    const u64 chosen = value_of(select);
    size_t first = select.parts.size();
    for (size_t i = 0; i < select.parts.size(); ++i) {
      const Statement& label = select.parts[i];
      if (label.kind == Statement::Kind::label &&
          (label.value ? label.value->value == chosen : first == select.parts.size()))
        first = i;
    }
    const Flow flow = run_from(select, first);
    return flow == Flow::broke ? Flow::on : flow;
  }

  Flow run(const Statement& statement) {
    using enum Statement::Kind;
    ++steps_;
    switch (statement.kind) {
      case block: return run_from(statement, 0);
      case branch: return run(statement.parts[value_of(statement) != 0 ? 0 : 1]);
      case loop:
      case loop_once: return run_loop(statement);
      case select: return run_switch(statement);
      case leave: return Flow::broke;
      case skip: return Flow::continued;
      case give: returned_ = value_of(statement); return Flow::returned;
      default: value_of(statement); return Flow::on;
    }
  }

  const Source& source_;
  std::string_view text_;
  std::vector<u64> variables_;
  u64 returned_ = 0;
  size_t steps_ = 0;
};

}  // namespace

u64 evaluate(const Source& source, const Function& function, std::string_view text, u64 seed) {
  return Evaluator(source, text).call(function, {seed});
}

}  // namespace quern::lang
