#include "codegen/register_allocator.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>
#include <utility>

namespace quern::codegen {
namespace {

class Allocator {
 public:
  Allocator(VectorAssembler& assembler, const SpillSlots& spill_slots, u32 first_spill_word)
      : assembler_(assembler),
        spill_slots_(spill_slots),
        spill_end_(first_spill_word),
        occupants_(assembler.registers()) {}

  u32 run(const std::vector<Instruction>& code) {
    for (size_t at = code.size(); at-- > 0;)
      for (const VirtualRegister value : code[at].in) values_[value].uses.push_back(at);
    for (const Instruction& instruction : code) {
      const std::optional<Instruction> cheaper = with_an_operand_in_memory(instruction);
      emit(cheaper ? *cheaper : instruction);
    }
    return spill_end_;
  }

 private:
  struct Whereabouts {
    using allocator_type = std::pmr::polymorphic_allocator<>;
    explicit Whereabouts(const allocator_type& allocator) : uses(allocator) {}

    std::pmr::vector<size_t> uses;  // the next is last
    std::optional<Register> held_in;
    std::optional<u32> spilled_to;
  };

  std::optional<Instruction> with_an_operand_in_memory(const Instruction& instruction) {
    for (size_t i = 0; instruction.reads_memory && i < 2 && instruction.in[0] != instruction.in[1]; ++i) {
      const VirtualRegister value = instruction.in[i];
      Whereabouts& place = values_[value];
      if (place.held_in || (!place.spilled_to && spill_slots_.at(value).area != Address::Area::frame)) continue;
      const u32 word = place.spilled_to ? *place.spilled_to : spill_slots_.at(value).word;
      return Instruction{instruction.out,
                         {instruction.in[1 - i]},
                         [this, value, word, node = *instruction.reads_memory](Register out, const auto& in) {
                           assembler_.compute_with_frame(node, out, in[0], word);
                           values_[value].uses.pop_back();
                           release_if_dead(value);
                         }};
    }
    return std::nullopt;
  }

  void emit(const Instruction& instruction) {
    std::array<Register, 3> in{};
    for (size_t i = 0; i < instruction.in.size(); ++i) in[i] = fetch(instruction.in[i], instruction.in);
    for (const VirtualRegister value : instruction.in) values_[value].uses.pop_back();

    Register out = 0;
    if (instruction.out) {
      const bool first_dies = !instruction.in.empty() && values_[instruction.in[0]].uses.empty();
      out = first_dies && (instruction.overwrites_first || !free_register()) ? in[0] : take_register(instruction.in);
    }
    instruction.emit(out, in);
    for (const VirtualRegister value : instruction.in) release_if_dead(value);
    if (instruction.out) {
      hold(*instruction.out, out);
      release_if_dead(*instruction.out);
    }
  }

  Register fetch(VirtualRegister value, const VirtualOperands& keep) {
    const Whereabouts& place = values_[value];
    if (place.held_in) return *place.held_in;
    const Register taken = take_register(keep);
    assembler_.load(taken,
                    place.spilled_to ? Address{Address::Area::frame, *place.spilled_to} : spill_slots_.at(value));
    hold(value, taken);
    return taken;
  }

  std::optional<Register> free_register() const {
    const auto place = std::ranges::find(occupants_, std::optional<VirtualRegister>());
    return place == occupants_.end() ? std::nullopt : std::optional(Register(place - occupants_.begin()));
  }

  Register take_register(const VirtualOperands& keep) {
    if (const auto free = free_register()) return *free;
    const auto next_use = [&](const std::optional<VirtualRegister>& value) {
      return std::ranges::find(keep, *value) != keep.end() ? 0 : values_[*value].uses.back();
    };
    const auto taken = Register(std::ranges::max_element(occupants_, {}, next_use) - occupants_.begin());
    const VirtualRegister victim = *std::exchange(occupants_[taken], std::nullopt);
    Whereabouts& place = values_[victim];
    place.held_in.reset();
    if (!place.spilled_to && !spill_slots_.contains(victim)) {
      if (free_spills_.empty()) free_spills_.push_back(std::exchange(spill_end_, spill_end_ + assembler_.lanes()));
      place.spilled_to = free_spills_.back();
      free_spills_.pop_back();
      assembler_.store(*place.spilled_to, taken);
    }
    return taken;
  }

  void hold(VirtualRegister value, Register place) {
    values_[value].held_in = place;
    occupants_[place] = value;
  }

  void release_if_dead(VirtualRegister value) {
    Whereabouts& place = values_[value];
    if (!place.uses.empty()) return;
    if (const auto held_in = std::exchange(place.held_in, std::nullopt)) occupants_[*held_in].reset();
    if (const auto word = std::exchange(place.spilled_to, std::nullopt)) free_spills_.push_back(*word);
  }

  VectorAssembler& assembler_;
  const SpillSlots& spill_slots_;
  u32 spill_end_;
  std::vector<u32> free_spills_;
  std::vector<std::optional<VirtualRegister>> occupants_;
  std::pmr::monotonic_buffer_resource memory_;  // compilers on several threads would queue up for the heap
  std::pmr::unordered_map<VirtualRegister, Whereabouts> values_{&memory_};
};

}  // namespace

u32 allocate_and_emit(VectorAssembler& assembler, const std::vector<Instruction>& code, const SpillSlots& spill_slots,
                      u32 first_spill_word) {
  return Allocator(assembler, spill_slots, first_spill_word).run(code);
}

}  // namespace quern::codegen
