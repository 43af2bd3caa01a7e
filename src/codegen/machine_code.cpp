#include "codegen/machine_code.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "codegen/register_allocator.h"

namespace quern::codegen {
namespace {

using Area = Address::Area;
using Operands = std::array<Register, 3>;

// How many vectors of rows to interleave, so that four pipes have work while one vector waits for its last result.
u32 choose_streams(const ir::Staged& staged, const VectorAssembler& assembler, bool native_rotation) {
  const ir::Graph& graph = staged.graph();
  std::vector<double> ready(graph.size());
  double operations = 1, latency = 0;
  for (const ir::Section& section : staged[staged.program.has_cells() ? ir::Stage::cell : ir::Stage::row].code) {
    for (const ir::Id id : section.nodes) {
      const ir::Node node = graph[id];
      const bool spelled_out = node.op == ir::Op::rotl && !native_rotation;
      for (const ir::Id operand : node.operands()) ready[id] = std::max(ready[id], ready[operand]);
      ready[id] += spelled_out ? 2 : 1;
      operations += spelled_out ? 3 : 1;
      latency = std::max(latency, ready[id]);
    }
  }
  return std::clamp(u32(std::lround(4 * latency / operations)), 1u, assembler.registers() / 6);
}

class Emitter {
 public:
  Emitter(const ir::Staged& staged, VectorAssembler& assembler, u32 streams)
      : staged_(staged), graph_(staged.graph()), assembler_(assembler), streams_(streams), slots_(graph_.size(), none) {
    code_.lanes = streams * assembler.lanes();
    code_.row_slot = new_slot();
    code_.column_slot = new_slot();
    code_.score_slot = new_slot();
    for (size_t k = 0; k < staged.program.next_state.size(); ++k) code_.next_state_slots.push_back(new_slot());
    place_values();
    spill_start_ = code_.frame_words;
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
    code_.bytes = assembler_.finish();
    return std::move(code_);
  }

 private:
  static constexpr u32 none = ~0u;
  // Values are numbered by node, stream and what of the node they are.
  static constexpr VirtualRegister bound = ~VirtualRegister(0), zero = bound - 1, one = bound - 2;
  static constexpr VirtualRegister as_broadcast = 0x10, as_next = 0x20;

  u32 new_slot() { return std::exchange(code_.frame_words, code_.frame_words + code_.lanes); }
  u32 word_of(u32 slot, u32 stream) const { return slot + stream * assembler_.lanes(); }

  void place_values() {
    spill_slots_[bound] = {Area::uniforms, 0};
    u32 uniforms = 1;
    for (const ir::Id id : staged_[ir::Stage::job].exports) spill_slots_[value(id, 0)] = {Area::uniforms, uniforms++};
    const auto add_constant = [&](VirtualRegister name, u64 number) {
      spill_slots_[name] = {Area::uniforms, uniforms++};
      code_.constants.push_back(u32(number));
    };
    add_constant(zero, 0);
    add_constant(one, 1);
    for (const ir::Section& section : staged_[ir::Stage::job].code)
      for (const ir::Id id : section.nodes)
        if (const auto number = graph_.constant_value(id)) add_constant(value(id, 0), *number);

    give_slots();
    for (const ir::Id id : staged_[ir::Stage::column].exports) {
      spill_slots_[VirtualRegister(id) << 8 | as_broadcast] = {Area::columns, u32(code_.column_export_slots.size())};
      code_.column_export_slots.push_back(slots_[id]);
    }
  }

  // A value gets a slot if it comes from outside, or is read outside the section that computes it.
  void give_slots() {
    std::vector<const ir::Section*> section_of(graph_.size());
    const auto use = [&](ir::Id id, const ir::Section* user) {
      if (section_of[id] != user && staged_.stage_of[id] != ir::Stage::job) give_slot(id);
    };
    for (const ir::Stage stage : {ir::Stage::row, ir::Stage::column, ir::Stage::cell}) {
      for (const ir::Section& section : staged_[stage].code) {
        if (section.is_loop()) give_slot(section.counter);
        for (const ir::Id id : section.nodes) {
          const ir::Node node = graph_[id];
          section_of[id] = &section;
          if (node.operands().empty() || node.op == ir::Op::result) give_slot(id);
          for (const ir::Id operand : node.operands()) use(operand, &section);
        }
      }
    }
    for (const ir::Id id : staged_.program.outputs()) use(id, nullptr);
  }

  void give_slot(ir::Id id) {
    if (slots_[id] != none) return;
    const ir::Node node = graph_[id];
    slots_[id] = node.op == ir::Op::row ? code_.row_slot : node.op == ir::Op::column ? code_.column_slot : new_slot();
    if (node.op == ir::Op::state) code_.state_slots.emplace_back(node.detail, slots_[id]);
    for (u32 stream = 0; stream < streams_; ++stream)
      spill_slots_[value(id, stream)] = {Area::frame, word_of(slots_[id], stream)};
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
    for (const ir::Section& section : staged_[stage].code) {
      if (section.is_loop())
        add_loop(section);
      else
        for (const ir::Id id : section.nodes) add_node(id);
    }
    return entry;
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

  void add_loop(const ir::Section& section) {
    const ir::Id counter = section.counter;
    std::vector<ir::Id> results;
    std::ranges::copy_if(section.nodes, std::back_inserter(results),
                         [&](ir::Id id) { return graph_[id].op == ir::Op::result; });
    for (const ir::Id result : results) store(slots_[result], graph_[graph_[result].in[0]].in[1]);
    for (u32 stream = 0; stream < streams_; ++stream) store(slots_[counter], stream, zero);
    flush();

    assembler_.begin_loop(spill_slots_.at(value(graph_[counter].in[0], 0)).word);
    for (const ir::Id result : results) {
      for (u32 stream = 0; stream < streams_; ++stream) {
        const Address from{Area::frame, word_of(slots_[result], stream)};
        pending_.push_back({value(graph_[result].in[0], stream), {}, [this, from](Register out, const Operands&) {
                              assembler_.load(out, from);
                            }});
      }
    }
    for (const ir::Id id : section.nodes)
      if (graph_[id].op != ir::Op::carried && graph_[id].op != ir::Op::result) add_node(id);
    for (const ir::Id result : results) store(slots_[result], graph_[result].in[1]);
    for (u32 stream = 0; stream < streams_; ++stream) {
      const VirtualRegister now = value(counter, stream);
      compute({.op = ir::Op::add}, now | as_next, {now, one});
      store(slots_[counter], stream, now | as_next);
    }
    flush();
    assembler_.end_loop();
  }

  void add_node(ir::Id id) {
    const ir::Node node = graph_[id];
    if (node.operands().empty()) return;
    const auto amount = node.is_shift() ? graph_.constant_value(node.in[1]) : std::nullopt;
    for (u32 stream = 0; stream < streams_; ++stream) {
      std::vector<VirtualRegister> in;
      for (const ir::Id operand : node.operands()) in.push_back(value(operand, stream));
      if (amount)
        pending_.push_back({value(id, stream), {in[0]}, [this, node, amount](Register out, const Operands& from) {
                              assembler_.shift_by_constant(node.op, out, from[0], unsigned(*amount % 32));
                            }});
      else if (const auto number = assembler_.reads_memory(node.op) ? graph_.constant_value(node.in[1]) : std::nullopt)
        pending_.push_back({value(id, stream), {in[0]}, [this, node, number](Register out, const Operands& from) {
                              assembler_.compute_with_constant(node.op, out, from[0], u32(*number));
                            }});
      else
        compute(node, value(id, stream), in);
      if (slots_[id] != none) store(slots_[id], stream, value(id, stream));
    }
  }

  void compute(const ir::Node& node, VirtualRegister result, std::vector<VirtualRegister> operands) {
    pending_.push_back({result, std::move(operands),
                        [this, node](Register out, const Operands& in) { assembler_.compute(node, out, in); },
                        node.op == ir::Op::logic3,
                        assembler_.reads_memory(node.op) ? std::optional(node.op) : std::nullopt});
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

  const ir::Staged& staged_;
  const ir::Graph& graph_;
  VectorAssembler& assembler_;
  u32 streams_;
  MachineCode code_;
  Words slots_;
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
  return {.has_64_bits = false, .logic = logic};
}

MachineCode emit_machine_code(const ir::Staged& staged, Isa isa) {
  const auto assembler = isa == Isa::neon ? make_neon_assembler() : make_x86_assembler(isa);
  const u32 streams = choose_streams(staged, *assembler, target_of(isa).logic == ir::Logic::three_input);
  return Emitter(staged, *assembler, streams).run();
}

}  // namespace quern::codegen
