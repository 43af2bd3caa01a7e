// Runs a graph one node at a time: the oracle for every pass and back end, and the host's share of each launch.
#pragma once

#include <span>
#include <vector>

#include "ir/stage.h"

namespace quern::ir {

// What the leaves of a graph read.
struct Surroundings {
  std::span<const u32> inputs{};
  TableViews tables{};
  std::span<const u32> state{};
  u32 row = 0, column = 0;
  std::span<u32> memory{};
};

class Interpreter {
 public:
  explicit Interpreter(const Graph& graph) : graph_(graph), values_(graph.size()) {}

  void run(const Code& code, const Surroundings& surroundings);
  u64& operator[](Id id) { return values_[id]; }

 private:
  void run_loop(const Section& loop, const Surroundings& surroundings);
  u64 compute(Id id, const Surroundings& surroundings) const;

  const Graph& graph_;
  std::vector<u64> values_;
};

// The values of program.outputs().
Words interpret(const Program& program, Surroundings surroundings);

// The exports of the job stage, which are a kernel's arguments. A 64-bit value gives its low word first.
Words job_arguments(const Staged& staged, std::span<const u32> inputs, const TableViews& tables);

}  // namespace quern::ir
