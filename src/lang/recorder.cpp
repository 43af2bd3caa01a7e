#include "lang/recorder.h"

#include <algorithm>
#include <utility>

#include "lang/arithmetic.h"
#include "lang/symbolic_memory.h"

namespace quern::lang {
namespace {

// The cells for which `guard` is 1 are here, with this memory, and perhaps a result.
struct Path {
  Value guard;
  SymbolicMemory memory;
  Value result;
};
using Paths = std::optional<Path>;  // nothing where no cell can be

Paths join(Paths a, Paths b) {
  if (!a || !b) return a ? std::move(a) : std::move(b);
  a->memory.merge(b->guard, b->memory);
  a->result = either(b->guard, b->result, a->result);
  a->guard = a->guard | b->guard;
  return a;
}

Paths where(Paths path, Value condition) {
  if (condition.known() == 0) return std::nullopt;
  if (path && !condition.known()) path->guard = path->guard.known() ? condition : path->guard & condition;
  return path;
}

class Recorder {
 public:
  Recorder(const Source& source, const Inputs& inputs)
      : source_(source), context_{source, inputs}, graph_(inputs.seed.graph()) {
    frame_.here = Path{number(1, {}), SymbolicMemory(context_), number(0, {})};
  }

  Value call(const Function& function, std::vector<Value> arguments) {
    const Place outer = enter(function.place);
    context_.count_steps(function.variables.size());
    for (size_t i = arguments.size(); i < function.variables.size(); ++i)
      arguments.push_back(number(0, source_.variables[function.variables[i]]));
    const auto swap_variables = [&](SymbolicMemory& memory) {
      for (size_t i = 0; i < arguments.size(); ++i)
        memory.assign(function.variables[i], std::exchange(arguments[i], memory.variable(function.variables[i])));
    };
    Path start{number(1, {}), std::move(here().memory), number(0, function.result)};
    swap_variables(start.memory);
    Frame caller = std::exchange(frame_, {std::move(start)});
    run(function.body);
    Path end = join(std::move(frame_.here), std::move(frame_.returned)).value();
    frame_ = std::move(caller);
    swap_variables(here().memory = std::move(end.memory));
    context_.place = outer;
    return end.result;
  }

 private:
  struct Deeper {
    explicit Deeper(size_t& counter) : depth(++counter) {}
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth; }

    size_t& depth;
  };

  struct Frame {
    Paths here{}, broke{}, continued{}, returned{};
  };

  Value number(u64 value, Type type) const { return constant(graph_, value, type.bits); }
  Path& here() { return frame_.here ? *frame_.here : throw std::logic_error("no cell is here"); }

  // The library has no places, so its failures are its caller's. Gives the place before.
  Place enter(Place place) {
    const Place before = std::exchange(context_.place, place.line != 0 ? place : context_.place);
    context_.count_steps(depth_ > deepest_run ? max_steps(context_.inputs.length) : 1);
    return before;
  }

  void fork(Value condition, const std::function<void()>& if_set, const std::function<void()>& if_zero) {
    if (condition.known()) return condition.known() == 0 ? if_zero() : if_set();
    const Paths before = frame_.here;
    const size_t jumps_before = jumps_;
    frame_.here = where(before, condition ^ 1);
    if_zero();
    Paths other = std::exchange(frame_.here, where(before, condition));
    if_set();
    if (jumps_ != jumps_before || !before || !frame_.here) {
      frame_.here = join(std::move(other), std::move(frame_.here));
      return;
    }
    frame_.here->guard = condition;
    frame_.here = join(std::move(other), std::move(frame_.here));
    if (frame_.here) frame_.here->guard = before->guard;
  }

  Value value_of(const Statement& statement) { return statement.value ? value_of(*statement.value) : number(0, {}); }

  Value value_of(const Expression& expression) {
    const Deeper deeper(depth_);
    using Operation = Expression::Kind;
    ++context_.steps;
    const auto part = [&](size_t i) { return value_of(expression.parts[i]); };
    switch (expression.kind) {
      case Operation::number: return number(expression.value, expression.type);
      case Operation::variable: return here().memory.variable(expression.value);
      case Operation::call: {
        std::vector<Value> arguments(expression.parts.size());
        for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = part(i);
        const size_t jumps = jumps_;  // its own stay inside it
        const Value result = call(source_.functions[expression.value], std::move(arguments));
        jumps_ = jumps;
        return result;
      }
      default: break;
    }
    const Value a = part(0);
    switch (expression.kind) {
      case Operation::assign: return here().memory.assign(expression.value, a), a;
      case Operation::first: return part(1), a;
      case Operation::last: return part(1);
      case Operation::choose: {
        Value if_set = a, if_zero = a;
        fork(
            a, [&] { if_set = part(1); }, [&] { if_zero = part(2); });
        return either(a, if_set, if_zero);
      }
      case Operation::convert: {
        Type from = expression.parts[0].type;
        if (from.is_signed && from.bits < expression.type.bits && !a.known())
          from.is_signed = context_.bounds.of(a, true).least < 0;
        return converted(a, from, expression.type);
      }
      case Operation::load: return here().memory.load(a, expression.type.bits);
      case Operation::store: {
        const Value value = part(1);
        return here().memory.store(a, value), value;
      }
      case Operation::allocate: return here().memory.allocate(a, u8(expression.value));
      case Operation::resize: {
        const Value bytes = part(1);
        return here().memory.resize(a, bytes), a;
      }
      case Operation::extent: return here().memory.extent(a);
      case Operation::equal:
      case Operation::less: {
        const Value b = part(1);
        const std::optional<u64> known =
            context_.bounds.decide(expression.kind, a, b, expression.parts[0].type.is_signed);
        return known ? number(*known, {}) : calculated(expression.kind, a, b, expression.parts[0].type);
      }
      default:
        context_.steps += expression.kind == Operation::divide || expression.kind == Operation::remainder ? 20 : 0;
        return calculated(expression.kind, a, part(1), expression.parts[0].type);
    }
  }

  void jump(Paths& to) {
    ++jumps_;
    to = join(std::move(to), std::exchange(frame_.here, std::nullopt));
  }

  void run_loop(const Statement& loop) {
    Paths outer_broke = std::exchange(frame_.broke, std::nullopt),
          outer_continued = std::exchange(frame_.continued, std::nullopt);
    for (bool is_tested = loop.kind == Statement::Kind::loop; frame_.here; is_tested = true) {
      enter(loop.place);
      if (is_tested)
        fork(
            value_of(loop), [] {}, [&] { jump(frame_.broke); });
      run(loop.parts[0]);
      frame_.here = join(std::move(frame_.here), std::exchange(frame_.continued, std::nullopt));
      run(loop.parts[1]);
    }
    frame_.here = std::exchange(frame_.broke, std::move(outer_broke));
    frame_.continued = std::move(outer_continued);
  }

  void run_switch(const Statement& select) {
    const Value chosen = value_of(select);
    const auto matches = [&](const Expression& label) {
      return calculated(Expression::Kind::equal, chosen, chosen.like(label.value), label.type);
    };
    Value unmatched = number(1, {});
    for (const Statement& one : select.parts)
      if (one.kind == Statement::Kind::label && one.value) unmatched = unmatched ^ matches(*one.value);
    const Paths before = std::exchange(frame_.here, std::nullopt);
    Paths outer_broke = std::exchange(frame_.broke, std::nullopt), passed_over = where(before, unmatched);
    for (const Statement& one : select.parts) {
      if (one.kind != Statement::Kind::label) {
        run(one);
        continue;
      }
      frame_.here = join(std::move(frame_.here),
                         one.value ? where(before, matches(*one.value)) : std::exchange(passed_over, std::nullopt));
    }
    frame_.here =
        join(join(std::move(frame_.here), std::move(passed_over)), std::exchange(frame_.broke, std::move(outer_broke)));
  }

  void run(const Statement& statement) {
    using Action = Statement::Kind;
    if (!frame_.here) return;
    const Deeper deeper(depth_);
    ++context_.steps;
    switch (statement.kind) {
      case Action::block:
        for (const Statement& part : statement.parts) run(part);
        return;
      case Action::branch:
        return fork(
            value_of(statement), [&] { run(statement.parts[0]); }, [&] { run(statement.parts[1]); });
      case Action::loop:
      case Action::loop_once: return run_loop(statement);
      case Action::select: return run_switch(statement);
      case Action::leave: return jump(frame_.broke);
      case Action::skip: return jump(frame_.continued);
      case Action::give: {
        const Value result = value_of(statement);
        here().result = result;
        return jump(frame_.returned);
      }
      default: value_of(statement);
    }
  }

  const Source& source_;
  SymbolicMemory::Context context_;
  ir::Graph& graph_;
  Frame frame_;
  size_t depth_ = 0, jumps_ = 0;
};

}  // namespace

Value record(const Source& source, const Inputs& inputs) {
  return Recorder(source, inputs)
      .call(source.main, {resize(inputs.seed, source.variables[source.main.variables[0]].bits)});
}

Value record_call(const Source& source, std::string_view name, std::vector<Value> arguments) {
  const Function& function = *std::ranges::find(source.functions, name, &Function::name);
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = resize(arguments[i], source.variables[function.variables[i]].bits);
  const Inputs inputs{0, {}, {}, arguments[0]};
  return Recorder(source, inputs).call(function, std::move(arguments));
}

}  // namespace quern::lang
