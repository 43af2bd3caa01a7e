#include "lang/symbolic_memory.h"

#include <algorithm>

#include "lang/arithmetic.h"

namespace quern::lang {
namespace {

Value with_width(Value value, unsigned bits) { return converted(value, {u8(value.width()), false}, {u8(bits), false}); }

// A constant in the address's sum takes the subtraction, so that an index stays in plain sight.
Value less_constant(Value sum, u64 constant, int depth = 8) {
  const ir::Node node = sum.graph()[sum.id()];
  if (node.op != ir::Op::add || depth == 0) return sum - constant;
  const Value first = less_constant({sum.graph(), node.in[0]}, constant, depth - 1), second(sum.graph(), node.in[1]);
  return first.known() == 0 ? second : first + second;
}

}  // namespace

void SymbolicMemory::Context::count_steps(size_t more) {
  if ((steps += more) > max_steps(inputs.length) || bytes > max_memory) source.fail_as_too_long(place, inputs.length);
}

SymbolicMemory::SymbolicMemory(Context& context) : context_(&context) {
  const Source& source = context.source;
  for (const Object& object : source.memory.objects)
    contents_.push_back(std::make_shared<Contents>(
        Contents{unsigned(std::countr_zero(object.element_bytes)), number(object.bytes.size()), {}, true}));
  *contents_[text_object] = {source.reads_utf16 ? 1u : 0u, number(context.inputs.length), {}, true};
  Contents& variables = *contents_[variables_object] = {3, number(8 * source.variables.size())};
  for (size_t i = 0; i < source.variables.size(); ++i)
    variables.elements.push_back(number(source.memory.variables[i], source.variables[i].bits));
}

Value SymbolicMemory::is_less(Value a, Value b) const {
  const std::optional<u64> known = context_->bounds.decide(Expression::Kind::less, a, b, false);
  return known ? a.like(*known) : less(a, b);
}

size_t SymbolicMemory::count_in(size_t object) const {
  const Contents& one = *contents_[object];
  return one.is_pristine ? one.size.known().value_or(0) >> one.shift : one.elements.size();
}

SymbolicMemory::Contents SymbolicMemory::spelled_out(size_t object) const {
  Contents all = *contents_[object];
  context_->count_steps(count_in(object) / 16);
  for (size_t i = 0; all.is_pristine && i < count_in(object); ++i) all.elements.push_back(element(object, number(i)));
  all.is_pristine = false;
  return all;
}

SymbolicMemory::Contents& SymbolicMemory::own(size_t object) {
  std::shared_ptr<Contents>& one = contents_[object];
  if (one.use_count() > 1 || one->is_pristine) one = std::make_shared<Contents>(spelled_out(object));
  return *one;
}

void SymbolicMemory::merge(Value condition, const SymbolicMemory& other) {
  contents_.resize(std::max(contents_.size(), other.contents_.size()));
  context_->count_steps(contents_.size() / 16);
  for (size_t object = 0; object < other.contents_.size(); ++object) {
    if (!contents_[object]) contents_[object] = other.contents_[object];
    if (!other.contents_[object] || contents_[object] == other.contents_[object]) continue;
    const Contents theirs = other.spelled_out(object);
    Contents& ours = own(object);
    const Value zero = number(0, 8u << ours.shift);
    ours.size = either(condition, theirs.size, ours.size);
    ours.elements.resize(std::max(ours.elements.size(), theirs.elements.size()), zero);
    for (size_t i = 0; i < ours.elements.size(); ++i)
      ours.elements[i] = either(condition, i < theirs.elements.size() ? theirs.elements[i] : zero, ours.elements[i]);
  }
}

void SymbolicMemory::for_each_object(Value address, const std::function<void(size_t, Value)>& visit) const {
  const std::vector<size_t> objects =
      address.known() ? std::vector<size_t>{address.known().value_or(0) >> 32} : context_->bounds.objects_of(address);
  if (objects.empty()) context_->source.fail(context_->place, "a pointer here is made from the text's own bytes");
  for (const size_t object : objects)
    if (object < contents_.size() && contents_[object]) visit(object, less_constant(address, address_of(object)));
}

std::optional<Value> SymbolicMemory::from_table(size_t object, Value index) const {
  const Contents& one = *contents_[object];
  Object wanted{{}, u8(1u << one.shift)};
  if (one.is_pristine) wanted = context_->source.memory.objects[object];
  for (const Value element : one.elements) {
    if (!element.known()) return std::nullopt;
    for (unsigned byte = 0; byte < wanted.element_bytes; ++byte)
      wanted.bytes += char(element.known().value_or(0) >> 8 * byte);
  }
  const auto table = std::ranges::find(context_->source.tables, wanted, &Table::contents);
  if (table == context_->source.tables.end()) return std::nullopt;
  const Value at = with_width(index, 32) * (one.shift == 3 ? 2 : 1) + table->first_word;
  const Value entry = with_width(context_->inputs.table_word(at), 8u << one.shift);
  return one.shift == 3 ? entry | with_width(context_->inputs.table_word(at + 1), 64) << 32 : entry;
}

// As wide as its stride, unless it is one known variable.
Value SymbolicMemory::element(size_t object, Value index) const {
  const Contents& one = *contents_[object];
  const unsigned bits = 8u << one.shift;
  const Value is_inside = is_less(index, number(count_in(object))), zero = number(0, bits);
  if (is_inside.known() == 0 || count_in(object) == 0) return zero;
  if (object == text_object && one.is_pristine) {
    const Value offset = one.shift == 0 ? with_width(index, 32) : with_width(index, 32) << one.shift;
    const Value unit = with_width(context_->inputs.text_word(offset >> 2) >> ((offset & 3) << 3), bits);
    return either(is_inside, context_->inputs.is_ascii ? unit & 0x7f : unit, zero);
  }
  if (const auto known = index.known())
    return one.is_pristine ? number(context_->source.memory.objects[object].element(*known), bits)
                           : one.elements[*known];
  if (const auto entry = from_table(object, either(is_inside, index, index.like(0))))
    return either(is_inside, *entry, zero);
  Value chosen = zero;
  const Bounds::Range range = context_->bounds.of(index);
  for (auto i = size_t(range.least); i < count_in(object) && i <= range.most; ++i, context_->count_steps(2))
    chosen = either(equal(index, i), with_width(element(object, number(i)), bits), chosen);
  return chosen;
}

void SymbolicMemory::change(size_t object, Value index, const std::function<Value(Value)>& after) {
  Contents& one = own(object);
  const Bounds::Range range = context_->bounds.of(index);
  for (auto i = size_t(range.least); i < one.elements.size() && i <= range.most; ++i, context_->count_steps(2)) {
    Value& element = one.elements[i];
    const Value changed = either(equal(index, i), with_width(after(element), element.width()), element);
    element = either(is_less(number(i << one.shift), one.size), changed, element);
  }
}

// A string that one path has replaced is at one of two addresses. Each has known offsets, which their blend has not.
std::optional<Value> SymbolicMemory::by_cases(Value address, const std::function<Value(Value)>& read) const {
  ir::Graph& graph = address.graph();
  const ir::Node sum = graph[address.id()], choice = sum.op == ir::Op::add ? graph[sum.in[0]] : sum;
  if (choice.op != ir::Op::select || context_->bounds.objects_of(address).size() < 2) return std::nullopt;
  context_->count_steps(500);
  const auto at = [&](ir::Id base) {
    return read(sum.op == ir::Op::add ? Value(graph, base) + Value(graph, sum.in[1]) : Value(graph, base));
  };
  const Value if_set = at(choice.in[1]);
  return either({graph, choice.in[0]}, if_set, at(choice.in[2]));
}

Value SymbolicMemory::load(Value address, unsigned bits) const {
  if (const auto value = by_cases(address, [&](Value one) { return load(one, bits); })) return *value;
  std::optional<Value> all;
  const auto add = [&](Value part) { all = !all || all->known() == 0 ? part : part.known() == 0 ? *all : *all | part; };
  for_each_object(address, [&](size_t object, Value offset) {
    const unsigned shift = contents_[object]->shift;
    if (const auto index = divided_exactly(offset, shift); index && bits <= 8u << shift)
      return add(with_width(element(object, *index), bits));
    for (unsigned byte = 0; 8 * byte < bits; ++byte) {
      const Value at = byte == 0 ? offset : offset + byte;
      Value part = with_width(element(object, shift == 0 ? at : at >> shift), 8u << shift);
      if (shift != 0) part = with_width(part >> with_width(at << 3, part.width()), 8);
      add(with_width(part, bits) << 8 * u64(byte));
    }
  });
  return all.value_or(number(0, bits));
}

void SymbolicMemory::store(Value address, Value value) {
  for_each_object(address, [&](size_t object, Value offset) {
    const unsigned shift = contents_[object]->shift, bits = 8u << shift;
    const std::optional<Value> index = divided_exactly(offset, shift);
    if (index &&
        value.width() == (index->known() && object == variables_object ? element(object, *index).width() : bits))
      return change(object, *index, [&](Value) { return value; });
    for (unsigned byte = 0; 8 * byte < value.width(); ++byte) {
      const Value at = offset + byte, amount = with_width(at << 3, bits);
      const Value part = with_width(with_width(value >> 8 * u64(byte), 8), bits);
      change(object, at >> shift, [&](Value before) {
        return shift == 0 ? part : (with_width(before, bits) & ~(part.like(0xff) << amount)) | part << amount;
      });
    }
  });
}

Value SymbolicMemory::allocate(Value bytes, u8 element_bytes) {
  const size_t object = context_->objects++;
  context_->bytes += 64;
  contents_.resize(context_->objects);
  contents_[object] = std::make_shared<Contents>(Contents{unsigned(std::countr_zero(element_bytes)), number(0)});
  resize(number(address_of(object)), bytes);
  return number(address_of(object));
}

void SymbolicMemory::resize(Value address, Value bytes) {
  for_each_object(address, [&](size_t object, Value offset) {
    if (object == 0 || object == variables_object) return;
    Contents& one = own(object);
    const unsigned shift = one.shift;
    const Value zero = number(0, 8u << shift);
    // A size that has fallen below zero belongs to a path that is not taken.
    const Value is_negative = is_less(number(ir::ones(63)), bytes);
    const auto most =
        size_t(std::clamp<Bounds::Integer>(context_->bounds.of(bytes, true).most, 0, 2 * max_memory)) >> shift;
    context_->bytes += (most - std::min(most, one.elements.size())) << shift;
    context_->count_steps(most / 16);
    const Value size = either(is_negative, bytes.like(0), shift == 0 ? bytes : bytes >> shift << shift);
    if (most < max_memory) context_->bounds.narrow(size, most << shift);
    one.size = either(is_less(offset, number(u64(1) << 32)), size, one.size);
    one.elements.resize(std::max(one.elements.size(), most), zero);
    for (size_t i = size_t(context_->bounds.of(one.size).least) >> shift; i < one.elements.size(); ++i)
      one.elements[i] = either(is_less(number(i << shift), one.size), one.elements[i], zero);
  });
}

Value SymbolicMemory::extent(Value address) const {
  if (const auto value = by_cases(address, [&](Value one) { return extent(one); })) return *value;
  Value left = number(0);
  for_each_object(address, [&](size_t object, Value offset) {
    const Value size = contents_[object]->size;
    if (offset.known() == 0) return void(left = size);
    const Value own = either(is_less(offset, size), size - offset, number(0));
    context_->bounds.narrow(own, u64(context_->bounds.of(size).most));
    left = left.known() == 0 ? own : left + own;
  });
  return left;
}

}  // namespace quern::lang
