#include "codegen/gpu_source.h"

#include <fmt/format.h>

#include <numeric>
#include <unordered_map>

#include "base/error.h"
#include "codegen/dialects.h"
#include "ir/early_exit.h"

namespace quern::codegen {
namespace {

constexpr std::string_view arguments_struct = R"(
typedef struct {
  u32 first_row, rows, first_column, columns, span, bound, improving, state_rows, first_state_row, one;
  u32 job[DIRECT_ARGUMENTS + 1];
} Arguments;
)";

constexpr std::string_view native_start = R"(
#define NATIVE_KERNEL KERNEL quern(const Arguments a, GLOBAL u32* state, GLOBAL u32* out, GLOBAL u32* scratch, \
  GLOBAL const u32* table0, GLOBAL const u32* table1, GLOBAL const u32* table2, GLOBAL const u32* table3, \
  GLOBAL const u32* table4, GLOBAL const u32* table5)
#define FIRST_ROW (BLOCK * a.span)
#define ROWS min(a.span, a.rows - FIRST_ROW)
#define COUNT_ROWS if (THREAD == 0) ATOMIC_ADD(out + 2, ROWS)
)";

constexpr std::string_view kernel_start = R"(
#define OFFSET(j) (first_offset + (j) * THREADS + THREAD)
#define ROTL64(x, n) ((x) << (n) | (x) >> (-(n) & 63))

// Records a score that is below the bound, and returns the bound from here on.
FUNCTION u32 report(GLOBAL u32* out, u32 row, u32 column, u32 score, u32 bound, u32 improving) {
  if (improving) {
    bound = ATOMIC_MIN(out + 1, score + improving - 1);
    if (bound <= score) return bound;
    bound = score + improving - 1;
  }
  const u32 place = ATOMIC_ADD(out, 1u);
  if (place < REPORT_CAPACITY) {
    out[4 + 3 * place] = row;
    out[5 + 3 * place] = column;
    out[6 + 3 * place] = score;
  } else {
    out[3] = 1;
  }
  return bound;
}

KERNEL quern(const Arguments a, GLOBAL u32* state, GLOBAL u32* out, GLOBAL const u32* others,
GLOBAL const u32* table0, GLOBAL const u32* table1, GLOBAL const u32* table2, GLOBAL const u32* table3,
GLOBAL const u32* table4, GLOBAL const u32* table5) {
const u32 spans = (a.columns - 1) / a.span + 1;
const u32 first_offset = BLOCK / spans * THREADS * ROWS_PER_THREAD;
const u32 begin = BLOCK % spans * a.span, end = min(begin + a.span, a.columns);
)";

constexpr std::string_view kernel_end = R"(
if (THREAD == 0) ATOMIC_ADD(out + 2, min(THREADS * ROWS_PER_THREAD, a.rows - first_offset) * (end - begin));
}
)";

// A tile is counted in units of 16 bytes. A column has its exports, and then its prologue's plan.
size_t export_units(const ir::Staged& staged) { return divide_up<size_t>(staged.exported_words(ir::Stage::column), 4); }
size_t plan_units(const ir::Staged& staged) {
  return staged.program.prologue ? divide_up<size_t>(staged.program.prologue->plan_words, 4) : 0;
}

// An odd stride spreads the threads that fill a tile over the memory banks.
size_t tile_stride(const ir::Staged& staged) {
  const size_t units = export_units(staged) + plan_units(staged);
  return units == 0 ? 0 : units | 1;
}

class Printer {
 public:
  Printer(const ir::Staged& staged, const KernelShape& shape)
      : staged_(staged),
        graph_(staged.graph()),
        prologue_(staged.program.prologue),
        shape_(shape),
        first_word_(graph_.size()) {
    require((!prologue_ && staged.program.memory_words == 0) || shape.rows_per_thread == 1,
            "a thread has one scratch table, and one row's memory");
    for (const ir::Stage stage : {ir::Stage::job, ir::Stage::column}) {
      size_t words = 0;
      for (const ir::Id id : staged[stage].exports) {
        first_word_[id] = words;
        words += graph_[id].width / 32;
      }
    }
  }

  std::string print(gpu::Dialect dialect) {
    line("#define LARGEST_BLOCK {}\n#define REPORT_CAPACITY {}u", shape_.threads, report_capacity);
    line("#define LAUNCH_BOUNDS LARGEST_BLOCK{}", shape_.resident == 0 ? "" : fmt::format(", {}", shape_.resident));
    line("#define ROWS_PER_THREAD {}u\n#define TILE {}u", shape_.rows_per_thread, shape_.tile_columns);
    line("#define DIRECT_ARGUMENTS {}", shape_.direct_arguments);
    text_ += dialect == gpu::Dialect::cuda ? dialects::cuda : dialects::opencl;
    if (dialect != gpu::Dialect::opencl) text_ += dialects::nvidia;
    if (prologue_) line("#define SCRATCH {}\n{}", shape_.shares_scratch ? "IN_SHARED" : "", prologue_->source);
    text_.append(arguments_struct).append(kernel_start);
    if (prologue_ && shape_.shares_scratch)
      line("SHARED u32 all[LARGEST_BLOCK * {0}];\nSCRATCH u32* scratch = all + THREAD * {0};",
           prologue_->scratch_words | 1);
    else if (prologue_)
      line("u32 scratch[{}];", prologue_->scratch_words);
    if (staged_.program.has_cells()) {
      print_rows();
      print_columns();
    } else {
      print_rows_alone();
    }
    text_ += kernel_end;
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  // The rows that the code being printed is for. Those of the innermost loop are interleaved.
  Words copies() const {
    const ir::Stage innermost = staged_.program.has_cells() ? ir::Stage::cell : ir::Stage::row;
    Words rows(stage_ == innermost && !lone_row_ ? shape_.rows_per_thread : 1);
    std::iota(rows.begin(), rows.end(), lone_row_.value_or(0));
    return rows;
  }

  // Threads past the end repeat the last row, so their loads stay in range, and keep quiet.
  void print_offset(std::string_view turn, u32 j) {
    line("const u32 offset{0} = OFFSET({1}), kept{0} = min(offset{0}, a.rows - 1);", j, turn);
  }

  void print_rows_alone() {
    for (const u32 j : copies()) print_offset(std::to_string(j), j);
    const bool has_memory = staged_.program.memory_words != 0;
    if (has_memory) line("if (offset0 == kept0) {{");
    print_code();
    for (const u32 j : copies()) print_next_state(fmt::format("offset{}", j), fmt::format("offset{}", j), j);
    if (has_memory) line("}}");
  }

  // A thread's rows share one copy of the code, which halves the time to compile it. Each pass shifts its exports
  // in from the last row.
  void print_rows() {
    const std::vector<ir::Id>& exports = staged_[ir::Stage::row].exports;
    const u32 last = shape_.rows_per_thread - 1;
    for (const ir::Id id : exports)
      for (u32 j = 0; j <= last; ++j) line("u{} r{}_{} = 0;", graph_[id].width, id, j);
    line("#pragma unroll 1\nfor (u32 j = 0; j < ROWS_PER_THREAD; ++j) {{");
    print_offset("j", 0);
    if (prologue_) print_step(prologue_->for_row.statement, ir::Op::row);
    print_code();
    if (!staged_.program.state_by_cell) print_next_state("offset0", "offset0", 0);
    for (const ir::Id id : exports) {
      for (u32 j = 0; j < last; ++j) line("r{0}_{1} = r{0}_{2};", id, j, j + 1);
      line("r{}_{} = {};", id, last, name(id, 0));
    }
    line("}}");
  }

  void print_columns() {
    const size_t stride = tile_stride(staged_);
    if (stride != 0) line("SHARED uint4 tile[TILE * {}];", stride);
    line("u32 bound = a.bound;\nfor (u32 start = begin; start < end; start += TILE) {{");
    line("const u32 count = min(TILE, end - start);");
    if (stride != 0) print_tile(stride);

    stage_ = ir::Stage::cell;
    line("#pragma unroll 1\nfor (u32 i = 0; i < count; ++i) {{");
    for (size_t q = 0; q < export_units(staged_); ++q) line("const uint4 t{} = tile[i * {} + {}];", q, stride, q);
    if (prologue_) print_step(prologue_->for_column.statement, ir::Op::column);
    const std::vector<ir::EarlyExit> parts = early_exits(staged_);
    print_code(parts[0].code);
    for (const u32 j : copies())
      if (staged_.program.state_by_cell)
        print_next_state(fmt::format("OFFSET({})", j),
                         fmt::format("a.first_state_row + (start + i) * a.rows + OFFSET({})", j), j);
    if (staged_.program.score != ir::no_id) print_reports(parts);
    line("}}\n}}");
  }

  void print_step(std::string_view statement, ir::Op index) {
    if (index == ir::Op::column && plan_units(staged_) != 0)
      line("IN_SHARED u32* const plan = (IN_SHARED u32*)(tile + i * {} + {});", tile_stride(staged_),
           export_units(staged_));
    line("{{ const u32 index = {}; {}; }}", index == ir::Op::row ? "a.first_row + kept0" : spelling(index), statement);
  }

  void print_next_state(std::string_view offset, std::string_view state_row, u32 j) {
    for (size_t k = 0; const ir::Id id : staged_.program.next_state)
      line("if ({} < a.rows) state[(u64){} * a.state_rows + {}] = {};", offset, k++, state_row, name(id, j));
  }

  // The code of the first part has been printed.
  void print_reports(std::span<const ir::EarlyExit> parts) {
    std::string least = name(parts[0].lower_bound, 0);
    for (u32 j = 1; j < shape_.rows_per_thread; ++j)
      least = fmt::format("min({}, {})", least, name(parts[0].lower_bound, j));
    line("if ({} < bound) {{", least);
    if (parts.size() > 1) {
      print_code(parts[1].code);
      print_reports(parts.subspan(1));
    } else {
      for (const u32 j : copies())
        line(
            "if ({1} < bound && OFFSET({0}) < a.rows)\n"
            "bound = report(out, a.first_row + OFFSET({0}), a.first_column + start + i, {1}, bound, a.improving);",
            j, name(staged_.program.score, j));
    }
    line("}}");
  }

  void print_tile(size_t stride) {
    stage_ = ir::Stage::column;
    line("BARRIER;\nfor (u32 i = THREAD; i < count; i += THREADS) {{");
    if (plan_units(staged_) != 0) print_step(prologue_->for_plan, ir::Op::column);
    print_code();
    for (const ir::Id id : staged_[ir::Stage::column].exports) {
      for (unsigned shift = 0; shift < graph_[id].width; shift += 32) {
        const size_t word = first_word_[id] + shift / 32;
        line("tile[i * {} + {}].{} = (u32)({} >> {});", stride, word / 4, "xyzw"[word % 4], name(id, 0), shift);
      }
    }
    line("}}\nBARRIER;");
  }

  void print_code() { print_code(staged_[stage_].code); }

  void print_code(const ir::Code& code) {
    for (const ir::Section& section : code) {
      if (lone_row_ || !section.is_loop() || !graph_.differs_by_row(section.counter)) {
        print_section(section);
        continue;
      }
      for (const u32 j : copies()) {
        lone_row_ = j;
        print_section(section);
      }
      lone_row_.reset();
    }
  }

  void print_section(const ir::Section& section) {
    if (section.is_loop()) open_loop(section);
    print_code(section.body);
    for (const ir::Id id : section.nodes)
      for (const u32 j : copies()) print_node(id, j);
    if (section.is_loop()) line("}}");
  }

  void open_loop(const ir::Section& section) {
    for (const ir::Id id : section.nodes) {
      result_of_[graph_[id].in[0]] = id;
      for (const u32 j : copies())
        line("u{} {} = {};", graph_[id].width, name(id, j), name(graph_[graph_[id].in[0]].in[1], j));
    }
    const std::string counter = name(section.counter, 0), count = name(graph_[section.counter].in[0], copies()[0]);
    if (graph_.is_branch(section.counter))
      line("if ({}) {{\nconst u32 {} = 0;", count, counter);
    else
      line("#pragma unroll 1\nfor (u32 {0} = 0; {0} < {1}; ++{0}) {{", counter, count);
  }

  void print_node(ir::Id id, u32 j) {
    const ir::Node node = graph_[id];
    const std::string own = name(id, j);
    std::array<std::string, 3> in;
    for (size_t i = 0; i < node.operands().size(); ++i) in[i] = name(node.in[i], j);
    switch (node.op) {
      case ir::Op::result: return line("{} = {};", own, in[1]);
      case ir::Op::carried: return line("const u{} {} = {};", node.width, own, name(result_of_.at(id), j));
      case ir::Op::add_by_multiply:
        return line("u32 {0}; {3}({0}, {1}, {2});", own, in[0], in[1],
                    staged_.stage_of[node.in[1]] == ir::Stage::job ? "ADD_UNIFORM" : "ADD_BY_MULTIPLY");
      case ir::Op::store: return line("state[(u64){} * a.state_rows + kept0] = {};", in[0], in[1]);
      case ir::Op::load:
        if (node.detail == ir::scratch_table) return line("const u32 {} = scratch[{}];", own, in[0]);
        return line("const u32 {} = table{}[{}];", own, node.detail, in[0]);
      default:
        line("const u{} {} = {};", node.width, own,
             fmt::format(fmt::runtime(spelling(node.op)), in[0], in[1], in[2], node.width, node.detail, j));
    }
  }

  // {0} to {2} are the operands, {3} the width, {4} the detail and {5} the thread's row.
  static std::string_view spelling(ir::Op op) {
    switch (op) {
      case ir::Op::row: return "a.first_row + kept{5}";
      case ir::Op::column: return "a.first_column + start + i";
      case ir::Op::state: return "state[(u64){4} * a.state_rows + kept{5}]";
      case ir::Op::fetch: return "state[(u64){0} * a.state_rows + kept{5}]";
      case ir::Op::add: return "{0} + {1}";
      case ir::Op::sub: return "{0} - {1}";
      case ir::Op::mul: return "{0} * {1}";
      case ir::Op::mul_high: return "MUL_HIGH{3}({0}, {1})";
      case ir::Op::bit_and: return "{0} & {1}";
      case ir::Op::bit_or: return "{0} | {1}";
      case ir::Op::bit_xor: return "{0} ^ {1}";
      case ir::Op::shl: return "{0} << ({1} & ({3} - 1))";
      case ir::Op::shr: return "{0} >> ({1} & ({3} - 1))";
      case ir::Op::sar: return "(u{3})((i{3}){0} >> ({1} & ({3} - 1)))";
      case ir::Op::rotl: return "ROTL{3}({0}, {4})";
      case ir::Op::popcount: return "POPCOUNT{3}({0})";
      case ir::Op::equal: return "{0} == {1}";
      case ir::Op::less: return "{0} < {1}";
      case ir::Op::select: return "{0} != 0 ? {1} : {2}";
      case ir::Op::resize: return "(u{3}){0}";
      case ir::Op::byte_swap: return "BYTE_SWAP({0})";
      default: throw std::logic_error("this operation is not for GPUs");
    }
  }

  std::string name(ir::Id id, u32 j) const {
    const ir::Node node = graph_[id];
    const ir::Stage home = staged_.stage_of[id];
    if (node.op == ir::Op::constant)
      return fmt::format(fmt::runtime(node.width == 64 ? "(u64){:#x}ul" : "{:#x}u"), node.detail);
    if (node.op == ir::Op::loop) return fmt::format("pass{}", id);
    if (home == stage_ || home == ir::Stage::row) return fmt::format("{}{}_{}", home == stage_ ? 'v' : 'r', id, j);
    const auto word = [&](size_t k) {
      if (home == ir::Stage::column) return fmt::format("t{}.{}", k / 4, "xyzw"[k % 4]);
      if (k < shape_.direct_arguments) return fmt::format("a.job[{}]", k);
      return fmt::format("others[{}]", k - shape_.direct_arguments);
    };
    const size_t first = first_word_[id];
    return node.width == 64 ? fmt::format("((u64){} << 32 | {})", word(first + 1), word(first)) : word(first);
  }

  const ir::Staged& staged_;
  const ir::Graph& graph_;
  std::shared_ptr<const ir::Prologue> prologue_;
  KernelShape shape_;
  std::vector<size_t> first_word_;  // of an export, among the arguments or in a tile's column
  std::unordered_map<ir::Id, ir::Id> result_of_;
  ir::Stage stage_ = ir::Stage::row;
  std::optional<u32> lone_row_;  // inside a branch that each row decides for itself
  std::string text_;
};

}  // namespace

size_t tile_bytes_per_column(const ir::Staged& staged) { return 16 * tile_stride(staged); }

std::string print_kernel(const ir::Staged& staged, const KernelShape& shape, gpu::Dialect dialect) {
  return Printer(staged, shape).print(dialect);
}

std::string print_native_kernel(const ir::Native::Source& source, gpu::Dialect dialect) {
  return fmt::format("#define LAUNCH_BOUNDS {}\n#define DIRECT_ARGUMENTS {}{}{}{}{}{}", source.threads,
                     ir::Native::max_inputs, dialect == gpu::Dialect::cuda ? dialects::cuda : dialects::opencl,
                     dialect == gpu::Dialect::cuda ? dialects::native_cuda : dialects::native_opencl, arguments_struct,
                     native_start, source.text);
}

}  // namespace quern::codegen
