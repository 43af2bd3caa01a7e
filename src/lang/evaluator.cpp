#include "lang/evaluator.h"

#include <map>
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
  Evaluator(const Source& source, std::string_view text)
      : source_(source), text_bytes_(text.size()), variables_(source.memory.variables) {
    views_.reserve(source.memory.objects.size());
    for (const Object& object : source.memory.objects) views_.emplace_back(object.bytes);
    views_[text_object] = text;
  }

  // Its arguments are the last on the stack.
  u64 call(const Function& function, size_t arguments) {
    const Place outer = enter(function.place);
    const size_t first = stack_.size() - arguments;
    stack_.resize(first + function.variables.size());
    const auto swap_variables = [&] {
      for (size_t i = 0; i < function.variables.size(); ++i)
        std::swap(stack_[first + i], variables_[function.variables[i]]);
    };
    swap_variables();
    const u64 result = run(function.body) == Flow::returned ? returned_ : 0;
    swap_variables();
    stack_.resize(first);
    place_ = outer;
    return result;
  }

  u64 call_with_seed(const Function& function, u64 seed) {
    stack_ = {seed};
    return call(function, 1);
  }

  void leave_in(Memory& memory) {
    if (&memory != &source_.memory) memory = source_.memory;
    memory.variables = std::move(variables_);
    memory.objects.resize(views_.size());
    for (auto& [number, object] : changed_) memory.objects[number] = std::move(object);
  }

 private:
  enum class Flow { on, broke, continued, returned };

  // The library has no places, so its failures are its caller's. Gives the place before.
  Place enter(Place place) {
    const Place before = std::exchange(place_, place.line != 0 ? place : place_);
    if (steps_ > max_steps(text_bytes_) || depth_ > deepest_run || bytes_ > max_memory)
      source_.fail_as_too_long(place_, text_bytes_);
    return before;
  }

  std::string_view object_at(u64 address) const {
    if (address >> 32 == variables_object)
      return {reinterpret_cast<const char*>(variables_.data()), 8 * variables_.size()};
    return address >> 32 < views_.size() ? views_[address >> 32] : "";
  }

  Object& own(size_t number) {
    const auto [place, is_new] = changed_.try_emplace(number);
    if (!is_new) return place->second;
    const u8 element_bytes =
        number == text_object ? 1 + u8(source_.reads_utf16) : source_.memory.objects[number].element_bytes;
    place->second = {Bytes(views_[number]), element_bytes};
    views_[number] = place->second.bytes;
    return place->second;
  }

  u64 load(u64 address, size_t bytes) const {
    const std::string_view object = object_at(address);
    u64 value = 0;
    for (size_t at = u32(address) + bytes; at-- > u32(address);)
      value = value << 8 | (at < object.size() ? u8(object[at]) : 0);
    return value;
  }

  void store(u64 address, u64 value, size_t bytes) {
    for (size_t at = u32(address); at < std::min(u32(address) + bytes, object_at(address).size()); ++at, value >>= 8) {
      if (address >> 32 != variables_object) {
        own(address >> 32).bytes[at] = char(value);
        continue;
      }
      const size_t shift = at % 8 * 8;
      u64& variable = variables_[at / 8];
      variable = ((variable & ~(u64(0xff) << shift)) | (value & 0xff) << shift) & source_.variables[at / 8].mask();
    }
  }

  void resize(size_t number, u64 bytes) {
    if (number == 0 || number == variables_object || number >= views_.size()) return;
    Object& object = own(number);
    bytes = Wide(bytes) < 0 ? 0 : std::min<u64>(bytes - bytes % object.element_bytes, 2 * max_memory);
    bytes_ += bytes - std::min(bytes, object.bytes.size());
    enter({0, 0});
    object.bytes.resize(bytes);
    views_[number] = object.bytes;
  }

  u64 allocate(u64 bytes, u8 element_bytes) {
    const size_t number = views_.size();
    views_.emplace_back();
    changed_[number].element_bytes = element_bytes;
    bytes_ += 64;
    resize(number, bytes);
    return address_of(number);
  }

  u64 value_of(const Expression& expression) {
    if (expression.kind == Expression::Kind::number) return ++steps_, expression.value;
    if (expression.kind == Expression::Kind::variable) return ++steps_, variables_[expression.value];
    ++depth_;
    const u64 value = unmasked(expression) & expression.type.mask();
    --depth_;
    return value;
  }
  u64 value_of(const Statement& statement) { return statement.value ? value_of(*statement.value) : 0; }

  u64 unmasked(const Expression& expression) {
    using enum Expression::Kind;
    ++steps_;
    const auto part = [&](size_t i) { return value_of(expression.parts[i]); };
    if (expression.kind == call) {
      for (size_t i = 0; i < expression.parts.size(); ++i) stack_.push_back(part(i));
      return this->call(source_.functions[expression.value], expression.parts.size());
    }
    const u64 a = part(0);
    const Type type = expression.parts[0].type;
    switch (expression.kind) {
      case assign: return variables_[expression.value] = a;
      case first: return part(1), a;
      case last: return part(1);
      case choose: return part(a != 0 ? 1 : 2);
      case convert: return type.is_signed ? u64(as_signed(a, type)) : a;
      case load: return this->load(a, expression.type.bits / 8);
      case store: {
        const u64 value = part(1);
        return this->store(a, value, expression.type.bits / 8), value;
      }
      case allocate: return this->allocate(a, u8(expression.value));
      case resize: return this->resize(a >> 32, part(1)), a;
      case extent: return object_at(a).size() - std::min<size_t>(object_at(a).size(), u32(a));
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
      enter(loop.place);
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
    ++depth_;
    const Flow flow = step(statement);
    --depth_;
    return flow;
  }

  Flow step(const Statement& statement) {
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
  size_t text_bytes_;
  std::vector<u64> variables_, stack_;
  std::vector<std::string_view> views_;  // of each object
  std::map<size_t, Object> changed_;
  Place place_;
  u64 returned_ = 0;
  size_t steps_ = 0, depth_ = 0, bytes_ = 0;
};

}  // namespace

u64 evaluate(const Source& source, const Function& function, std::string_view text, u64 seed, Memory* after) {
  Evaluator evaluator(source, text);
  const u64 result = evaluator.call_with_seed(
      function, function.variables.empty() ? 0 : seed & source.variables[function.variables[0]].mask());
  if (after != nullptr) evaluator.leave_in(*after);
  return result;
}

}  // namespace quern::lang
