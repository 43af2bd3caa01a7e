// A function's variables and objects while it is recorded. Copies are cheap, and share what neither has changed.
#pragma once

#include <memory>

#include "lang/bounds.h"
#include "lang/recorder.h"

namespace quern::lang {

class SymbolicMemory {
 public:
  // What all copies have in common.
  struct Context {
    const Source& source;
    const Inputs& inputs;
    Bounds bounds{};
    size_t objects = source.memory.objects.size(), bytes = 0;
    size_t steps = 0;
    Place place{};  // of the loop or the function that is being recorded

    void count_steps(size_t more);
  };

  explicit SymbolicMemory(Context& context);

  // Takes what `other` has, for the cells where `condition` is 1.
  void merge(Value condition, const SymbolicMemory& other);

  Value variable(size_t number) const { return contents_[variables_object]->elements[number]; }
  void assign(size_t number, Value value) { own(variables_object).elements[number] = value; }

  // As the expressions of these names.
  Value load(Value address, unsigned bits) const;
  void store(Value address, Value value);
  Value allocate(Value bytes, u8 element_bytes);
  void resize(Value address, Value bytes);
  Value extent(Value address) const;

 private:
  // Elements beyond the size are zero. An object that is as the source or the text has it lists none.
  struct Contents {
    unsigned shift;  // of the bytes that an element takes
    Value size;
    std::vector<Value> elements{};
    bool is_pristine = false;
  };

  Value number(u64 value, unsigned bits = 64) const { return constant(context_->inputs.seed.graph(), value, bits); }
  Value is_less(Value a, Value b) const;
  // Visits each object that an address may be in, with the offset there.
  void for_each_object(Value address, const std::function<void(size_t object, Value offset)>& visit) const;
  std::optional<Value> by_cases(Value address, const std::function<Value(Value)>& read) const;
  size_t count_in(size_t object) const;
  Contents spelled_out(size_t object) const;
  Contents& own(size_t object);
  Value element(size_t object, Value index) const;
  std::optional<Value> from_table(size_t object, Value index) const;
  void change(size_t object, Value index, const std::function<Value(Value before)>& after);

  Context* context_;
  std::vector<std::shared_ptr<Contents>> contents_;  // null for one that only other paths have made
};

}  // namespace quern::lang
