#include "codegen/machine_code.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "codegen/arrangement.h"
#include "codegen/register_allocator.h"
#include "ir/rewrite.h"

namespace quern::codegen {
namespace {

using Area = Address::Area;
using Operands = std::array<Register, 3>;

// The axes of what a loop carries are only those of its first value.
std::vector<bool> varying_by_row(const ir::Graph& graph) {
  std::vector<bool> varies(graph.size());
  for (ir::Id id = 0; id < graph.size(); ++id) {
    const ir::Node node = graph[id];
    varies[id] = (graph.axes(id) & ir::axis::row) != 0 || node.op == ir::Op::carried ||
                 std::ranges::any_of(node.operands(), [&](ir::Id operand) { return varies[operand]; });
  }
  return varies;
}

class Emitter {
 public:
  Emitter(const ir::Staged& staged, VectorAssembler& assembler, Isa isa)
      : staged_(staged),
        graph_(staged_.graph()),
        assembler_(assembler),
        uses_(count_uses(staged.program)),
        slots_(graph_.size(), none),
        section_of_(graph_.size()),
        may_vary_by_row_(varying_by_row(graph_)) {
    for (ir::Id id = 0; id < graph_.size(); ++id)
      if (uses_[id] != 0 && graph_[id].width == 64) code_.lane_words = 2;
    const Arrangement arrangement = arrange(staged_, isa, assembler, code_.lane_words);
    std::tie(streams_, loops_over_streams_) = std::pair(arrangement.streams, arrangement.loops_over_streams);
    code_.lanes = streams_ * assembler.lanes() / code_.lane_words;
    code_.row_slot = new_slot();
    code_.column_slot = new_slot();
    code_.score_slot = new_slot();
    for (size_t k = 0; k < staged.program.next_state.size(); ++k) code_.next_state_slots.push_back(new_slot());
    code_.address_slot = new_slot();
    code_.in_use_word = new_slot();
    place_values();
    code_.memory_slot = code_.frame_words;
    require(!staged.program.prologue || staged.program.memory_words == 0, "a scratch table takes the memory's place");
    spill_start_ = code_.frame_words += memory_words() * code_.slot_words();
  }

  MachineCode run() {
    code_.row_function = begin(ir::Stage::row);
    if (!staged_.program.state_by_cell) store_next_state();
    end();
    code_.column_function = begin(ir::Stage::column);
    end();
    if (staged_.program.has_cells()) {
      code_.cell_function = begin(ir::Stage::cell);
      if (staged_.program.state_by_cell) store_next_state();
      if (staged_.program.score != ir::no_id) test_score(staged_.program.score);
      flush();
      assembler_.end_columns(u32(code_.column_export_slots.size()));
      end();
    }
    if (loops_over_streams_) code_.frame_words += code_.slot_words();  // for the last stream's spills
    code_.bytes = assembler_.finish();
    return std::move(code_);
  }

 private:
  static constexpr u32 none = ~0u;
  // Values are numbered by node, stream and what of the node they are.
  static constexpr VirtualRegister bound = ~VirtualRegister(0), zero = bound - 1, one = bound - 2,
                                   slot_size = bound - 3, first_address = bound - 16;
  static constexpr VirtualRegister as_broadcast = 0x10, as_next = 0x20, as_offset = 0x40, as_address = 0x80;

  u32 memory_words() const {
    return staged_.program.prologue ? staged_.program.prologue->scratch_words : staged_.program.memory_words;
  }
  u32 new_slot() { return std::exchange(code_.frame_words, code_.frame_words + code_.slot_words()); }
  u32 word_of(u32 slot, u32 stream) const { return slot + stream * assembler_.lanes(); }

  void place_values() {
    spill_slots_[bound] = {Area::uniforms, 0};
    u32 uniforms = 1;
    const auto add_uniform = [&](VirtualRegister name, u8 width) {
      spill_slots_[name] = {Area::uniforms, std::exchange(uniforms, uniforms + width / 32), width};
    };
    const auto add_constant = [&](VirtualRegister name, u64 number, u8 width = 32) {
      add_uniform(name, width);
      for (unsigned shift = 0; shift < width; shift += 32) code_.constants.push_back(u32(number >> shift));
    };
    for (const ir::Id id : staged_[ir::Stage::job].exports) add_uniform(value(id, 0), graph_[id].width);
    add_constant(zero, 0);
    add_constant(one, 1);
    add_constant(slot_size, code_.slot_words());
    for (const ir::Id id : nodes_of(staged_[ir::Stage::job].code))
      if (const auto number = graph_.constant_value(id)) add_constant(value(id, 0), *number, graph_[id].width);
    for (u32 stream = 0; stream < streams_; ++stream)
      spill_slots_[first_address + stream] = {Area::frame, word_of(code_.address_slot, stream)};

    for (const ir::Stage stage : {ir::Stage::row, ir::Stage::column, ir::Stage::cell}) give_slots(staged_[stage].code);
    for (const ir::Id id : staged_.program.outputs()) note_use(id, nullptr);
    for (const ir::Id id : staged_[ir::Stage::column].exports) {
      spill_slots_[VirtualRegister(id) << 8 | as_broadcast] = {Area::columns, u32(code_.column_export_slots.size()),
                                                               graph_[id].width};
      for (u32 half = 0; half < graph_[id].width / 32; ++half) code_.column_export_slots.push_back(slots_[id] + half);
    }
  }

  // A value gets a slot if it comes from outside, or is read outside the section that computes it.
  void note_use(ir::Id id, const ir::Section* user) {
    if ((user == nullptr || section_of_[id] != user) && staged_.stage_of[id] != ir::Stage::job) give_slot(id);
  }

  void give_slots(const ir::Code& code) {
    for (const ir::Section& section : code) {
      if (section.is_loop()) {
        give_slot(section.counter);
        note_use(graph_[section.counter].in[0], nullptr);
        give_slots(section.body);
      }
      for (const ir::Id id : section.nodes) {
        const ir::Node node = graph_[id];
        section_of_[id] = &section;
        if (node.operands().empty() || section.is_loop()) give_slot(id);
        for (const ir::Id operand : node.operands())
          note_use(operand, section.is_loop() ? &section.body.back() : &section);
      }
    }
  }

  // In a row of branches, each result is only the next one's first value. They share a slot, so a branch that is not
  // taken costs no copies.
  bool goes_on_from_a_result(ir::Id id) const {
    if (graph_[id].op != ir::Op::result) return false;
    const ir::Id first = first_value_of(id);
    return graph_[first].op == ir::Op::result && uses_[first] == 2 && graph_.loop_of(first) == graph_.loop_of(id) &&
           staged_.stage_of[first] == staged_.stage_of[id];
  }

  ir::Id first_value_of(ir::Id result) const { return graph_[graph_[result].in[0]].in[1]; }

  void give_slot(ir::Id id) {
    if (slots_[id] != none) return;
    const ir::Node node = graph_[id];
    slots_[id] = node.op == ir::Op::row      ? code_.row_slot
                 : node.op == ir::Op::column ? code_.column_slot
                 : goes_on_from_a_result(id) ? slots_[first_value_of(id)]
                                             : new_slot();
    const bool is_zero = node.op == ir::Op::loop && graph_.is_branch(id);
    if (node.op == ir::Op::state) code_.state_slots.emplace_back(node.detail, slots_[id]);
    for (u32 stream = 0; stream < streams_; ++stream)
      spill_slots_[value(id, stream)] =
          is_zero ? spill_slots_.at(zero) : Address{Area::frame, word_of(slots_[id], stream)};
  }

  VirtualRegister value(ir::Id id, u32 stream) const {
    const ir::Stage home = staged_.stage_of[id];
    const bool broadcast = home == ir::Stage::job || (home == ir::Stage::column && stage_ == ir::Stage::cell);
    return VirtualRegister(id) << 8 | (broadcast ? as_broadcast : stream);
  }

  size_t begin(ir::Stage stage) {
    stage_ = stage;
    const size_t entry = assembler_.begin_function();
    if (stage == ir::Stage::cell) assembler_.begin_columns();
    add_code(staged_[stage].code);
    return entry;
  }

  void add_code(const ir::Code& code) {
    for (const ir::Section& section : code) {
      if (section.is_loop())
        add_loop(section);
      else if (loops_over_streams_)
        add_loop_over_streams(section);
      else
        for (const ir::Id id : section.nodes) add_node(id, streams_);
    }
  }

  // The first stream's code serves each in turn, as the frame moves along.
  void add_loop_over_streams(const ir::Section& section) {
    assembler_.begin_streams(code_.in_use_word);
    for (const ir::Id id : section.nodes) add_node(id, 1);
    flush();
    assembler_.end_streams();
  }

  void end() {
    flush();
    assembler_.end_function();
  }

  void store_next_state() {
    for (size_t k = 0; k < code_.next_state_slots.size(); ++k)
      store(code_.next_state_slots[k], staged_.program.next_state[k]);
  }

  void test_score(ir::Id score) {
    store(code_.score_slot, score);
    for (u32 stream = 0; stream < streams_; ++stream)
      pending_.push_back({{}, {value(score, stream), bound}, [this](Register, const Operands& in) {
                            assembler_.leave_columns_if_any_less(in[0], in[1]);
                          }});
  }

  void add_loop(const ir::Section& loop) {
    const ir::Id counter = loop.counter;
    const bool repeats = !graph_.is_branch(counter);
    for (const ir::Id result : loop.nodes) {
      result_of_[graph_[result].in[0]] = result;
      if (!goes_on_from_a_result(result)) store(slots_[result], first_value_of(result));
    }
    for (u32 stream = 0; repeats && stream < streams_; ++stream) store(slots_[counter], stream, zero);
    begin_body(counter);
    add_code(loop.body);
    for (const ir::Id result : loop.nodes) store(slots_[result], graph_[result].in[1]);
    for (u32 stream = 0; repeats && stream < streams_; ++stream) {
      const VirtualRegister now = value(counter, stream);
      compute({.op = ir::Op::add}, now | as_next, {now, one});
      store(slots_[counter], stream, now | as_next);
    }
    flush();
    assembler_.end_if(repeats);
  }

  // All lanes take a branch if any must. The others keep their values, as `mask_branches` has arranged.
  void begin_body(ir::Id counter) {
    const ir::Id count = graph_[counter].in[0];
    if (!graph_.differs_by_row(counter)) {
      flush();
      return assembler_.begin_if_less(spill_slots_.at(value(counter, 0)), spill_slots_.at(value(count, 0)));
    }
    VirtualRegister any = value(count, 0);
    for (u32 stream = 1; stream < streams_; ++stream) {
      const VirtualRegister next = value(count, stream);
      compute({.op = ir::Op::bit_or}, next | as_next, {std::exchange(any, next | as_next), next});
    }
    pending_.push_back({{}, {any}, [this](Register, const Operands& in) { assembler_.begin_if_any(in[0]); }});
    flush();
  }

  void add_node(ir::Id id, u32 streams) {
    const ir::Node node = graph_[id];
    for (u32 stream = 0; !node.operands().empty() && stream < streams; ++stream) {
      if (node.op == ir::Op::carried)
        load(value(id, stream), slots_[result_of_.at(id)], stream);
      else if (node.uses_memory() || (node.op == ir::Op::load && node.detail == ir::scratch_table))
        add_access(id, stream);
      else
        add_operation(id, stream);
      if (slots_[id] != none) store(slots_[id], stream, value(id, stream));
    }
  }

  void add_operation(ir::Id id, u32 stream) {
    const ir::Node node = graph_[id];
    VirtualOperands in;
    for (const ir::Id operand : node.operands()) in.push_back(value(operand, stream));
    if (node.op == ir::Op::load && stage_ != ir::Stage::column && !may_vary_by_row_[id])
      return pending_.push_back({value(id, stream), in, [this, node](Register out, const Operands& from) {
                                   assembler_.load_for_all_lanes(node, out, from[0]);
                                 }});
    const auto number =
        node.is_shift() || assembler_.reads_memory(node.op) ? graph_.constant_value(node.in[1]) : std::nullopt;
    if (!number) return compute(node, value(id, stream), in);
    pending_.push_back({value(id, stream), {in[0]}, [this, node, number](Register out, const Operands& from) {
                          if (node.is_shift())
                            assembler_.shift_by_constant(node, out, from[0], unsigned(*number % node.width));
                          else
                            assembler_.compute_with_constant(node, out, from[0], *number);
                        }});
  }

  void add_access(ir::Id id, u32 stream) {
    const ir::Node node = graph_[id];
    const VirtualRegister own = value(id, stream);
    if (const auto index = graph_.constant_value(node.in[0])) {
      require(*index < memory_words(), "a program goes beyond its memory");
      const u32 slot = code_.memory_slot + u32(*index) * code_.slot_words();
      return node.op != ir::Op::store ? load(own, slot, stream) : store(slot, stream, value(node.in[1], stream));
    }
    compute({.op = ir::Op::mul}, own | as_offset, {value(node.in[0], stream), slot_size});
    compute({.op = ir::Op::add}, own | as_address, {own | as_offset, first_address + stream});
    if (node.op != ir::Op::store) return compute({.op = ir::Op::fetch}, own, {own | as_address});
    pending_.push_back({{}, {own | as_address, value(node.in[1], stream)}, [this, node](Register, const Operands& in) {
                          assembler_.compute(node, 0, in);
                        }});
  }

  void load(VirtualRegister to, u32 slot, u32 stream) {
    const Address from{Area::frame, word_of(slot, stream)};
    pending_.push_back({to, {}, [this, from](Register out, const Operands&) { assembler_.load(out, from); }});
  }

  void compute(const ir::Node& node, VirtualRegister result, const VirtualOperands& operands) {
    pending_.push_back(
        {result, operands, [this, node](Register out, const Operands& in) { assembler_.compute(node, out, in); },
         node.op == ir::Op::logic3, assembler_.reads_memory(node.op) ? std::optional(node) : std::nullopt});
  }

  void store(u32 slot, u32 stream, VirtualRegister from) {
    const u32 word = word_of(slot, stream);
    pending_.push_back({{}, {from}, [this, word](Register, const Operands& in) { assembler_.store(word, in[0]); }});
  }

  void store(u32 slot, ir::Id id) {
    for (u32 stream = 0; stream < streams_; ++stream) store(slot, stream, value(id, stream));
  }

  void flush() {
    code_.frame_words =
        std::max(code_.frame_words, allocate_and_emit(assembler_, pending_, spill_slots_, spill_start_));
    pending_.clear();
  }

  ir::Staged staged_;
  const ir::Graph& graph_;
  VectorAssembler& assembler_;
  u32 streams_ = 1;
  bool loops_over_streams_ = false;
  MachineCode code_;
  Words uses_, slots_;
  std::vector<const ir::Section*> section_of_;
  std::vector<bool> may_vary_by_row_;
  std::unordered_map<ir::Id, ir::Id> result_of_;  // by its carried node
  SpillSlots spill_slots_;
  u32 spill_start_ = 0;
  ir::Stage stage_ = ir::Stage::row;
  std::vector<Instruction> pending_;
};

}  // namespace

ir::Target target_of(Isa isa) {
  const ir::Logic logic = isa == Isa::avx2   ? ir::Logic::two_input
                          : isa == Isa::neon ? ir::Logic::bit_select
                                             : ir::Logic::three_input;
  return {.wide = ir::Wide::lanes, .logic = logic, .rows_branch_together = true};
}

MachineCode emit_machine_code(const ir::Staged& staged, Isa isa) {
  const auto assembler = isa == Isa::neon ? make_neon_assembler() : make_x86_assembler(isa);
  return Emitter(staged, *assembler, isa).run();
}

}  // namespace quern::codegen
