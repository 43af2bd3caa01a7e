#include "lang/recorder.h"

#include <utility>

#include "lang/arithmetic.h"

namespace quern::lang {
namespace {

// The cells for which `guard` is 1 are here, with these variables. The last one is for a result.
struct Path {
  Value guard;
  std::vector<Value> variables;
};
using Paths = std::optional<Path>;  // nothing where no cell can be

Paths join(Paths a, Paths b) {
  if (!a || !b) return a ? std::move(a) : std::move(b);
  for (size_t i = 0; i < a->variables.size(); ++i) a->variables[i] = either(b->guard, b->variables[i], a->variables[i]);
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
      : source_(source), inputs_(inputs), graph_(inputs.seed.graph()) {}

  Value call(const Function& function, std::vector<Value> arguments) {
    count_steps(function.variables.size(), function.place);
    for (size_t i = arguments.size(); i < function.variables.size(); ++i)
      arguments.push_back(number(0, function.variables[i]));
    arguments.push_back(number(0, function.result));
    Frame caller = std::exchange(frame_, {Path{number(1, {}), std::move(arguments)}});
    run(function.body);
    const Paths ends = join(std::move(frame_.here), std::move(frame_.returned));
    frame_ = std::move(caller);
    return ends ? ends->variables.back() : number(0, function.result);
  }

 private:
  struct Frame {
    Paths here{}, broke{}, continued{}, returned{};
  };

  Value number(u64 value, Type type) const { return constant(graph_, value, type.bits); }
  std::vector<Value>& variables() {
    return frame_.here ? frame_.here->variables : throw std::logic_error("no cell is here");
  }

  void count_steps(size_t steps, Place place) {
    if ((steps_ += steps) > max_steps(inputs_.length)) source_.fail_as_too_long(place, inputs_.length);
  }

  void fork(Value condition, const std::function<void()>& if_set, const std::function<void()>& if_zero) {
    if (condition.known()) return condition.known() == 0 ? if_zero() : if_set();
    const Paths before = frame_.here;
    steps_ += variables().size();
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

  Value byte_at(Value address) const {
    const Value offset = address - text_address, is_inside = less(offset, inputs_.length);
    if (is_inside.known() == 0) return number(0, {8});
    const Value index = converted(offset, {64, false}, {32, false});
    return either(is_inside, resize(inputs_.text_word(index >> 2) >> ((index & 3) << 3), 8), number(0, {8}));
  }

  Value entry_at(const Table& table, Value index) const {
    if (const auto known = index.known())
      return number(*known < table.entries.size() ? table.entries[*known] : 0, table.type);
    if (table.entries.empty()) return number(0, table.type);
    const bool is_sure = graph_.possible_bits(index.id()) < table.entries.size();
    const Value is_inside = is_sure ? index.like(1) : less(index, table.entries.size());
    const Value at =
        resize(either(is_inside, index, index.like(0)), 32) * (table.type.bits == 64 ? 2 : 1) + table.first_word;
    Value entry = resize(inputs_.table_word(at), table.type.bits);
    if (table.type.bits == 64) entry = entry | resize(inputs_.table_word(at + 1), 64) << 32;
    return either(is_inside, entry, entry.like(0));
  }

  Value value_of(const Statement& statement) { return statement.value ? value_of(*statement.value) : number(0, {}); }

  Value value_of(const Expression& expression) {
    using Operation = Expression::Kind;
    ++steps_;
    const auto part = [&](size_t i) { return value_of(expression.parts[i]); };
    switch (expression.kind) {
      case Operation::number: return number(expression.value, expression.type);
      case Operation::variable: return variables()[expression.value];
      case Operation::length: return number(inputs_.length, expression.type);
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
      case Operation::assign: return variables()[expression.value] = a;
      case Operation::first: return part(1), a;
      case Operation::last: return part(1);
      case Operation::choose: {
        Value if_set = a, if_zero = a;
        fork(
            a, [&] { if_set = part(1); }, [&] { if_zero = part(2); });
        return either(a, if_set, if_zero);
      }
      case Operation::convert: return converted(a, expression.parts[0].type, expression.type);
      case Operation::byte: return byte_at(a);
      case Operation::entry: return entry_at(source_.tables[expression.value], a);
      default:
        steps_ += expression.kind == Operation::divide || expression.kind == Operation::remainder ? 20 : 0;
        return calculated(expression.kind, a, part(1), expression.parts[0].type);
    }
  }

  void jump(Paths& to) {
    ++jumps_;
    steps_ += to ? variables().size() : 0;
    to = join(std::move(to), std::exchange(frame_.here, std::nullopt));
  }

  void run_loop(const Statement& loop) {
    Paths outer_broke = std::exchange(frame_.broke, std::nullopt),
          outer_continued = std::exchange(frame_.continued, std::nullopt);
    for (bool is_tested = loop.kind == Statement::Kind::loop; frame_.here; is_tested = true) {
      count_steps(1, loop.place);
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
      steps_ += before ? before->variables.size() : 0;
      frame_.here = join(std::move(frame_.here),
                         one.value ? where(before, matches(*one.value)) : std::exchange(passed_over, std::nullopt));
    }
    frame_.here =
        join(join(std::move(frame_.here), std::move(passed_over)), std::exchange(frame_.broke, std::move(outer_broke)));
  }

  void run(const Statement& statement) {
    using Action = Statement::Kind;
    if (!frame_.here) return;
    ++steps_;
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
        variables().back() = result;
        return jump(frame_.returned);
      }
      default: value_of(statement);
    }
  }

  const Source& source_;
  const Inputs& inputs_;
  ir::Graph& graph_;
  Frame frame_;
  size_t steps_ = 0, jumps_ = 0;
};

}  // namespace

Value record(const Source& source, const Inputs& inputs) {
  return Recorder(source, inputs).call(source.main, {resize(inputs.seed, source.main.variables[0].bits)});
}

Value record_call(const Source& source, std::string_view name, std::vector<Value> arguments) {
  const Function& function = *std::ranges::find(source.functions, name, &Function::name);
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = resize(arguments[i], function.variables[i].bits);
  const Inputs inputs{0, {}, {}, arguments[0]};
  return Recorder(source, inputs).call(function, std::move(arguments));
}

}  // namespace quern::lang
