#include "device/cpu_kernel.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "codegen/gpu_source.h"
#include "ir/interpreter.h"

namespace quern::device {

// Memory-hard hashes jump about in theirs, which small pages would make slow.
CpuState::CpuState(u32 row_count, u32 words_each) {
  std::tie(rows, words_per_row) = std::pair(row_count, words_each);
  pages_ = mmap(nullptr, 4 * size() + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages_ == MAP_FAILED) throw DeviceError("it cannot allocate {}", describe_bytes(4 * double(size())));
  madvise(pages_, 4 * size(), MADV_HUGEPAGE);
}

CpuState::~CpuState() { munmap(pages_, 4 * size() + 1); }

std::span<u32> CpuState::words_of(const std::shared_ptr<State>& state) {
  return state ? std::span(static_cast<u32*>(dynamic_cast<CpuState&>(*state).pages_), state->size()) : std::span<u32>();
}

CpuLaunch::CpuLaunch(Launch launch)
    : launch_(std::move(launch)),
      arguments_(job_arguments(launch_.kernel->staged, launch_.inputs, launch_.table_views())),
      state_(CpuState::words_of(launch_.state)),
      bound_(launch_.bound) {}

void CpuLaunch::report(const Report& report) {
  if (report.score >= bound()) return;
  const std::lock_guard lock(mutex_);
  if (report.score >= bound()) return;
  if (launch_.improving) bound_ = report.score + u32(launch_.keeps_ties);
  if (outcome_.reports.size() < codegen::report_capacity) {
    outcome_.reports.push_back(report);
  } else {
    outcome_.overflowed = true;
    bound_ = 0;  // the launch will be redone in parts
  }
}

Executable load_here(const Bytes& code) {
  void* pages = mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw DeviceError("there is no memory for generated code");
  const std::shared_ptr<char> memory(static_cast<char*>(pages), [size = code.size()](char* at) { munmap(at, size); });
  std::ranges::copy(code, memory.get());
  __builtin___clear_cache(memory.get(), memory.get() + code.size());
  if (mprotect(pages, code.size(), PROT_READ | PROT_EXEC) != 0)
    throw DeviceError("the system forbids generated code; set QUERN_CPU=interpreter");
  return [memory](const MachineCall& call) {
    std::array<const u32*, std::tuple_size_v<ir::TableViews>> tables{};
    for (size_t k = 0; k < tables.size(); ++k) tables[k] = call.tables[k].data();
    using Function = u32(u32*, const u32*, const u32**, const u32*, u32);
    return reinterpret_cast<Function*>(memory.get() + call.function)(call.frame.data(), call.uniforms.data(),
                                                                     tables.data(), call.columns.data(), call.count);
  };
}

namespace {

// The scratch tables of the rows in a vector's lanes. Spare lanes repeat the last row.
class LaneScratch {
 public:
  LaneScratch(const ir::Prologue& prologue, const codegen::MachineCode& code, const ir::TableViews& tables, u32 first,
              u32 rows)
      : prologue_(prologue),
        tables_(tables),
        lanes_(code.slot_words()),
        copies_(code.lane_words),
        scratch_(size_t(lanes_) * prologue.scratch_words) {
    for (u32 lane = 0; lane < lanes_; ++lane)
      prologue.for_row.on_host(table_of(lane), tables, first + std::min(lane / copies_, rows - 1));
    if (prologue.for_lanes) all_lanes_ = prologue.for_lanes(scratch_, tables);
  }

  void make_column(u32 column, u32* slots) {
    if (all_lanes_ && all_lanes_(column, slots)) return;
    for (u32 lane = 0; lane < lanes_; lane += copies_) prologue_.for_column.on_host(table_of(lane), tables_, column);
    for (u32 lane = 0; lane < lanes_; ++lane) {
      const u32* const table = table_of(lane & -copies_);
      for (size_t k = 0, words = prologue_.scratch_words, step = lanes_; k < words; ++k)
        slots[k * step + lane] = table[k];
    }
  }

 private:
  u32* table_of(size_t lane) { return &scratch_[lane * prologue_.scratch_words]; }

  const ir::Prologue& prologue_;
  const ir::TableViews& tables_;
  u32 lanes_, copies_;
  Words scratch_;
  ir::Prologue::AllLanes all_lanes_;
};

class VectorKernel final : public CpuKernel {
 public:
  VectorKernel(const ir::Program& program, codegen::Isa isa, const Loader& loader)
      : CpuKernel(stage(optimize(program, target_of(isa)))),
        code_(emit_machine_code(staged, isa)),
        execute_(loader(code_.bytes)) {
    rows_at_once = code_.lanes;
  }

  void run(CpuLaunch& launch, const Rectangle& piece) const override {
    constexpr size_t cache_line = 64;
    Words storage(code_.frame_words + cache_line / 4);
    const size_t skew = (0 - reinterpret_cast<std::uintptr_t>(storage.data())) % cache_line / 4;
    Words uniforms = {0};
    uniforms.insert(uniforms.end(), launch.arguments().begin(), launch.arguments().end());
    uniforms.insert(uniforms.end(), code_.constants.begin(), code_.constants.end());
    MachineCall call{
        0, std::span(storage).subspan(skew, code_.frame_words), uniforms, {}, launch.launch().table_views(), 0};
    const ir::Program& program = staged.program;
    std::iota(&call.frame[code_.address_slot], &call.frame[code_.address_slot] + code_.slot_words(), code_.memory_slot);

    const Words tile = compute_columns(call, piece);
    const size_t stride = code_.column_export_slots.size();
    for (u32 done = 0; done < piece.rows; done += code_.lanes) {
      const u32 first = piece.first_row + done, rows = std::min(code_.lanes, piece.rows - done);
      std::optional<LaneScratch> scratch;
      if (program.prologue) scratch.emplace(*program.prologue, code_, call.tables, first, rows);
      compute_rows(call, launch, first, rows);
      call.function = code_.cell_function;
      for (u32 i = 0; program.has_cells() && i < piece.columns; ++i) {
        if (scratch) scratch->make_column(piece.first_column + i, &call.frame[code_.memory_slot]);
        uniforms[0] = launch.bound();
        call.columns = std::span(tile).subspan(i * stride);
        call.count = program.prologue || program.state_by_cell ? 1 : piece.columns - i;
        const u32 left = execute_(call);
        i += call.count - std::max(left, 1u);
        const u32 column = piece.first_column + i;
        for (u32 lane = 0; left != 0 && lane < rows; ++lane)
          launch.report({first + lane, column, call.frame[code_.score_slot + lane * code_.lane_words]});
        for (size_t word = 0; program.state_by_cell && word < code_.next_state_slots.size(); ++word)
          take_lanes(call, code_.next_state_slots[word], rows, &launch.state(word, first, column));
      }
    }
  }

 private:
  // Spare lanes repeat the last index, so that their table loads stay in range.
  void number_lanes(const MachineCall& call, u32 slot, u32 first, u32 count) const {
    const u32 shift = code_.lane_words - 1;
    call.frame[code_.in_use_word] = count << shift;
    for (u32 k = 0, end = code_.slot_words(); k < end; ++k)
      call.frame[slot + k] = first + std::min(k >> shift, count - 1);
  }

  void fill_lanes(const MachineCall& call, u32 slot, u32 count, const u32* from) const {
    const u32 shift = code_.lane_words - 1;
    for (u32 k = 0, end = code_.slot_words(); k < end; ++k)
      call.frame[slot + k] = from[std::min(k >> shift, count - 1)];
  }

  void take_lanes(const MachineCall& call, u32 slot, u32 count, u32* to) const {
    for (size_t lane = 0, step = code_.lane_words; lane < count; ++lane) to[lane] = call.frame[slot + lane * step];
  }

  Words compute_columns(MachineCall& call, const Rectangle& piece) const {
    const std::span<const u32> slots = code_.column_export_slots;
    Words tile(piece.columns * slots.size());
    u32* next = tile.data();
    call.function = code_.column_function;
    for (u32 done = 0; done < piece.columns; done += code_.lanes) {
      const u32 count = std::min(code_.lanes, piece.columns - done);
      number_lanes(call, code_.column_slot, piece.first_column + done, count);
      execute_(call);
      for (const u32 *lane = call.frame.data(), *end = lane + size_t(count) * code_.lane_words; lane != end;
           lane += code_.lane_words)
        for (const u32 slot : slots) *next++ = lane[slot];
    }
    return tile;
  }

  void compute_rows(MachineCall& call, CpuLaunch& launch, u32 first, u32 count) const {
    number_lanes(call, code_.row_slot, first, count);
    for (const auto& [word, slot] : code_.state_slots) fill_lanes(call, slot, count, &launch.state(word, first));
    const u32 memory_words =
        launch.launch().state ? std::min(staged.program.memory_words, launch.launch().state->words_per_row) : 0;
    const auto slot_of = [&](u32 word) { return code_.memory_slot + word * code_.slot_words(); };
    for (u32 word = 0; word < memory_words; ++word) fill_lanes(call, slot_of(word), count, &launch.state(word, first));
    call.function = code_.row_function;
    execute_(call);
    for (u32 word = 0; word < memory_words; ++word) take_lanes(call, slot_of(word), count, &launch.state(word, first));
    for (size_t word = 0; !staged.program.state_by_cell && word < code_.next_state_slots.size(); ++word)
      take_lanes(call, code_.next_state_slots[word], count, &launch.state(word, first));
  }

  codegen::MachineCode code_;
  Executable execute_;
};

class InterpretedKernel final : public CpuKernel {
 public:
  explicit InterpretedKernel(const ir::Program& program) : CpuKernel(stage(optimize(program, {}))) {}

  void run(CpuLaunch& launch, const Rectangle& piece) const override {
    Words state(launch.launch().state ? launch.launch().state->words_per_row : 0);
    const ir::Program& program = staged.program;
    Words scratch(program.prologue ? program.prologue->scratch_words : 0);
    ir::Surroundings at{launch.launch().inputs, launch.launch().table_views(), state};
    at.tables[ir::scratch_table] = scratch;
    at.memory = state;
    ir::Interpreter values(staged.graph());
    values.run(staged[ir::Stage::job].code, at);

    const std::vector<ir::Id>& exports = staged[ir::Stage::column].exports;
    std::vector<u64> tile;
    for (u32 i = 0; i < piece.columns; ++i) {
      at.column = piece.first_column + i;
      values.run(staged[ir::Stage::column].code, at);
      for (const ir::Id id : exports) tile.push_back(values[id]);
    }
    for (at.row = piece.first_row; at.row != piece.first_row + piece.rows; ++at.row) {
      for (size_t word = 0; !program.state_by_cell && word < state.size(); ++word)
        state[word] = launch.state(word, at.row);
      if (program.prologue) program.prologue->for_row.on_host(scratch.data(), at.tables, at.row);
      values.run(staged[ir::Stage::row].code, at);
      for (size_t word = 0; program.memory_words != 0 && word < state.size(); ++word)
        launch.state(word, at.row) = state[word];
      for (size_t word = 0; !program.state_by_cell && word < program.next_state.size(); ++word)
        launch.state(word, at.row) = u32(values[program.next_state[word]]);
      for (u32 i = 0, next = 0; program.has_cells() && i < piece.columns; ++i) {
        const u32 column = piece.first_column + i;
        if (program.prologue) program.prologue->for_column.on_host(scratch.data(), at.tables, column);
        for (const ir::Id id : exports) values[id] = tile[next++];
        values.run(staged[ir::Stage::cell].code, at);
        for (size_t word = 0; program.state_by_cell && word < program.next_state.size(); ++word)
          launch.state(word, at.row, column) = u32(values[program.next_state[word]]);
        if (program.score != ir::no_id) launch.report({at.row, column, u32(values[program.score])});
      }
    }
  }
};

class NativeKernel final : public CpuKernel {
 public:
  explicit NativeKernel(const ir::Program& program) : CpuKernel(stage(program)) {
    rows_at_once = program.native->rows_at_once;
  }

  void run(CpuLaunch& launch, const Rectangle& piece) const override {
    const Launch& whole = launch.launch();
    staged.program.native->on_host({whole.inputs, whole.table_views(), CpuState::words_of(whole.state).data(),
                                    CpuState::words_of(whole.scratch).data(), piece.first_row,
                                    piece.first_row + piece.rows});
  }
};

}  // namespace

std::shared_ptr<CpuKernel> wrap_native(const ir::Program& program) { return std::make_shared<NativeKernel>(program); }

std::shared_ptr<CpuKernel> compile_for_cpu(const ir::Program& program, codegen::Isa isa, const Loader& loader) {
  return std::make_shared<VectorKernel>(program, isa, loader);
}

std::shared_ptr<CpuKernel> compile_for_interpreter(const ir::Program& program) {
  return std::make_shared<InterpretedKernel>(program);
}

}  // namespace quern::device
