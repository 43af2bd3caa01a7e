#include <random>

#include "ir/division.h"
#include "ir/early_exit.h"
#include "ir/interpreter.h"
#include "ir/passes.h"
#include "ir/value.h"
#include "keyspace/pattern_space.h"
#include "keyspace/sentences.h"
#include "search/distance.h"
#include "search/equality.h"
#include "search/iterated_hash.h"
#include "search/mask_layout.h"
#include "search/planner.h"
#include "support/harness.h"
#include "support/random_program.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace ir;
using namespace keyspace;
using namespace search;

// The interpreter is everything else's oracle, so its own is the compiler's arithmetic.
template <class T, class Signed, class Wide>
void expect_arithmetic_of() {
  constexpr unsigned width = 8 * sizeof(T);
  std::mt19937_64 random(width);
  for (int trial = 0; trial < 2000; ++trial) {
    const T a = T(random()), b = trial % 9 == 0 ? a : T(random());
    const auto amount = unsigned(b % width);
    const std::vector<std::pair<Op, T>> expected = {{Op::add, T(a + b)},       {Op::sub, T(a - b)},
                                                    {Op::mul, T(Wide(a) * b)}, {Op::mul_high, T(Wide(a) * b >> width)},
                                                    {Op::shl, T(a << amount)}, {Op::shr, T(a >> amount)},
                                                    {Op::equal, T(a == b)},    {Op::sar, T(Signed(a) >> amount)},
                                                    {Op::less, T(a < b)},      {Op::rotl, std::rotl(a, int(amount))},
                                                    {Op::and_not, T(~a & b)},  {Op::popcount, T(std::popcount(a))}};
    for (const auto& [op, value] : expected)
      ASSERT_EQ(evaluate({.op = op, .width = width, .detail = amount}, a, b, 0), value) << int(op) << " at " << width;
  }
}

TEST(Interpreter, ComputesAsTheCompilerDoes) {
  expect_arithmetic_of<u8, std::int8_t, u32>();
  expect_arithmetic_of<std::uint16_t, std::int16_t, u32>();
  expect_arithmetic_of<u32, std::int32_t, u64>();
  expect_arithmetic_of<u64, std::int64_t, __uint128_t>();
}

TEST(Interpreter, CarriesWordsThroughALoop) {
  Program program;
  const auto step = [](Value counter, std::vector<Value> v) { return std::vector{v[1], v[0] + v[1], v[2] + counter}; };
  const Value zero = constant(program.graph, 0);
  for (const Value word : repeat(input(program.graph, 0), {zero, zero + 1, zero}, step))
    program.next_state.push_back(word.id());
  EXPECT_EQ(interpret(program, {.inputs = Words{0}}), (Words{0, 1, 0}));
  EXPECT_EQ(interpret(program, {.inputs = Words{20}}), (Words{6765, 10946, 190}));
}

TEST(Value, WritesOutAConstantLoopInsideAnother) {
  Program program;
  const Value zero = constant(program.graph, 0);
  const auto inner = [](Value counter, std::vector<Value> v) { return std::vector{v[0] * 2 + counter}; };
  const auto outer = [&](Value, const std::vector<Value>& v) { return repeat(zero + 3, v, inner); };
  program.score = repeat(input(program.graph, 0), {zero}, outer)[0].id();
  EXPECT_EQ(interpret(program, {.inputs = Words{2}}), Words{4 * 8 + 4});
}

TEST(Value, DividesAnyRangeWithItsRemainder) {
  std::mt19937_64 random(2);
  const auto any_size = [&] {
    const u64 top = ones(1 + unsigned(random() % 64));
    return std::max<u64>(1, std::array{top, top + 1, top + 2, top - 1, random() & top, random() & top}[random() % 6]);
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const u64 divisor = any_size(), maximum = any_size(), last = maximum - maximum % divisor;
    Program program;
    const Value dividend = resize(input(program.graph, 1), 64) << 32 | resize(input(program.graph, 0), 64);
    const Division parts = divide_with_remainder(bounded(dividend, maximum), divisor);
    const Value alone = divisor <= maximum ? quotient_of(bounded(dividend, maximum), divisor) : dividend.like(0);
    for (const Value part : {parts.quotient.word, parts.remainder.word, alone})
      for (const u64 shift : {0u, 32u}) program.next_state.push_back(resize(resize(part, 64) >> shift, 32).id());
    for (u64 n : {u64(0), divisor - 1, divisor, maximum, last, last - 1, random() % maximum / divisor * divisor,
                  random() % maximum}) {
      n = std::min(n, maximum);
      const u64 quotient = n / divisor, remainder = n % divisor;
      ASSERT_EQ(interpret(program, {.inputs = Words{u32(n), u32(n >> 32)}}),
                (Words{u32(quotient), u32(quotient >> 32), u32(remainder), u32(remainder >> 32), u32(quotient),
                       u32(quotient >> 32)}))
          << n << " / " << divisor << ", up to " << maximum;
    }
  }
}

void expect_same_values(const std::function<Words(const Program&, const Surroundings&)>& changed) {
  for (u64 seed = 0; seed < 300; ++seed) {
    const Program program = random_program(seed, 60, seed % 4 == 0);
    for (u64 trial = 3 * seed; trial < 3 * seed + 3; ++trial) {
      const Words inputs = random_words(trial, random_inputs), table = random_words(trial + 1, random_table_words),
                  other = random_words(trial + 3, random_table_words),
                  state = random_words(trial + 2, random_state_words);
      const Surroundings at{inputs, {table, other}, state, state[0], state[1]};
      ASSERT_EQ(changed(program, at), interpret(program, at)) << "seed " << seed;
    }
  }
}

void expect_sound(const std::function<Program(const Program&)>& pass) {
  expect_same_values([&](const Program& program, const Surroundings& at) { return interpret(pass(program), at); });
}

TEST(Passes, SimplifyKeepsValues) { expect_sound(simplify); }
TEST(Passes, TrimKeepsValues) { expect_sound(trim); }
TEST(Passes, MaskingBranchesKeepsValues) { expect_sound(mask_branches); }

TEST(Passes, LoweringSumsKeepsValues) {
  expect_sound([](const Program& program) { return lower_sums(program, Sums::all_by_multiply); });
}

TEST(Passes, LegalizeKeepsValuesAndLeavesOnlyLegalWidths) {
  for (const Wide wide : {Wide::nothing, Wide::lanes, Wide::everything}) {
    expect_sound([&](const Program& program) {
      Program legal = legalize(program, wide);
      for (Id id = 0; id < legal.graph.size(); ++id)
        EXPECT_TRUE(legal.graph[id].width == 32 || (wide != Wide::nothing && legal.graph[id].width == 64));
      return legal;
    });
  }
}

TEST(Passes, LoweringLogicKeepsValues) {
  for (const Logic logic : {Logic::two_input, Logic::bit_select, Logic::three_input})
    expect_sound([&](const Program& program) { return lower_logic(program, logic); });
}

TEST(Passes, AllTogetherKeepValues) {
  expect_sound([](const Program& program) { return optimize(program, {.sums = Sums::varying_by_multiply}); });
  expect_sound([](const Program& program) {
    return optimize(program, {Wide::everything, Logic::three_input, Sums::all_by_multiply});
  });
  expect_sound([](const Program& program) { return optimize(program, {Wide::nothing, Logic::two_input}); });
  expect_sound([](const Program& program) { return optimize(program, {Wide::lanes, Logic::bit_select}); });
}

TEST(Passes, KeepTheOrderOfFetchesAndStores) {
  for (u64 seed = 0; seed < 200; ++seed) {
    const Program program = random_program(seed, 80, true, true);
    const Words inputs = random_words(seed, random_inputs), table = random_words(seed + 1, random_table_words);
    const auto run = [&](const Program& one) {
      Words memory = random_words(seed + 2, program.memory_words);
      const Words outputs = interpret(one, {inputs, {table, table}, memory, 3, 0, memory});
      return std::pair(outputs, memory);
    };
    for (const Wide wide : {Wide::nothing, Wide::lanes, Wide::everything})
      ASSERT_EQ(run(optimize(program, {wide, Logic::three_input, Sums::all_by_multiply})), run(program))
          << "seed " << seed;
  }
}

TEST(Passes, WideLanesAreChosenOnlyWhereTheyPay) {
  const auto repays = [](const char* hash) {
    return repays_wide_lanes(simplify(iterated_hash(*hash_named(hash)).advance));
  };
  EXPECT_TRUE(repays("sha512"));
  EXPECT_TRUE(repays("sha3-256"));
  EXPECT_FALSE(repays("sha256"));
  EXPECT_FALSE(repays("fnv1a-64"));
  size_t of_random = 0;
  for (u64 seed = 0; seed < 40; ++seed)
    of_random += size_t(repays_wide_lanes(simplify(random_program(seed, 200, seed % 2 == 0))));
  EXPECT_GE(of_random, 5) << "the back ends' tests need some";
}

// Each stage starts from nothing but constants and what earlier stages export.
Words run_in_stages(const Staged& staged, const Surroundings& at) {
  Interpreter passed_on(staged.graph());
  for (Id id = 0; id < staged.graph().size(); ++id) passed_on[id] = staged.graph().constant_value(id).value_or(0xbad);
  Words outputs;
  for (const Stage part : {Stage::job, Stage::column, Stage::row, Stage::cell}) {
    Interpreter values = passed_on;
    Surroundings visible = at;
    if (part != Stage::row) visible.row = 0xbad;
    if (part != Stage::column) visible.column = 0xbad;
    values.run(staged[part].code, visible);
    for (const Id id : staged[part].exports) passed_on[id] = values[id];
    if (part == Stage::row)
      for (const Id id : staged.program.next_state) outputs.push_back(u32(values[id]));
    if (part == Stage::cell && staged.program.score != no_id) outputs.push_back(u32(values[staged.program.score]));
  }
  return outputs;
}

TEST(Passes, StagingKeepsValuesWithinAnyBudget) {
  for (const Budget budget : {Budget{}, Budget{6, 5}, Budget{1, 1}}) {
    expect_same_values([&](const Program& program, const Surroundings& at) {
      const Staged staged = stage(simplify(program), budget);
      EXPECT_LE(staged.exported_words(Stage::row), budget.row_words);
      EXPECT_LE(staged.exported_words(Stage::column), budget.column_words);
      return run_in_stages(staged, at);
    });
  }
}

TEST(Passes, TrimUndoesLastStepsOnTheTarget) {
  Program program;
  Graph& graph = program.graph;
  const Value cell = row_index(graph) * column_index(graph);
  program.score = equal(rotl(cell + input(graph, 0), 7) ^ input(graph, 1), input(graph, 2)).id();
  EXPECT_EQ(count_nodes(stage(program)[Stage::cell].code), 5);
  EXPECT_EQ(count_nodes(stage(trim(program))[Stage::cell].code), 2);
}

// The operations of a cell that NVIDIA's logic pipe must do. A rotation is one, whether or not it also adds.
size_t logic_operations(const Space& space, const std::string& hash_name, bool knows_the_digest = false,
                        bool has_first_order = false) {
  const Expression hash(hash_name);
  const PlacedMask placed = space.mask_at(0);
  const auto order = knows_the_digest ? one_word_first(placed.mask, hash) : last_bytes_first(placed.mask);
  const MaskLayout layout(placed, knows_the_digest && !has_first_order ? with_late_rows(order, hash) : order, hash);
  const auto goal = knows_the_digest ? equal_to(hash.outer(), "") : nearer_than(hash.outer(), "", 0, false);
  const Program program = search_program(hash, layout.special_shape(Salts()).value_or(Shape{}), *goal);
  const Staged staged =
      stage(optimize(program, {Wide::everything, Logic::three_input, Sums::varying_by_multiply}), {96, 384});
  return size_t(std::ranges::count_if(early_exits(staged)[0].code.at(0).nodes, [&](Id id) {
    return staged.graph()[id].op == Op::logic3 || staged.graph()[id].op == Op::rotl || staged.graph()[id].is_shift();
  }));
}

TEST(Passes, StagingSharesTheScheduleAndTheEarlyRoundsOfASentence) {
  const SentenceSpace sentences({read_dictionary("data/words.txt")});
  EXPECT_LE(logic_operations(sentences, "sha1"), 3 * 65 + 3);
  EXPECT_LE(logic_operations(sentences, "sha256"), 10 * 51 + 8);
}

TEST(Passes, ALoneBlockSplitsItsScheduleIntoRowAndColumnParts) {
  const PatternSpace pattern({parse_pattern("?a?{8}", {})});
  EXPECT_LE(logic_operations(pattern, "sha1"), 3 * 80 + 64 + 5);
}

TEST(Passes, AKnownDigestSavesTheLastSteps) {
  const PatternSpace pattern({parse_pattern("?a?{8}", {})}), prefixed({parse_pattern("quern-test-?a?{8}", {})});
  EXPECT_LE(logic_operations(pattern, "md5", true), 2 * 45 + 1);
  EXPECT_LE(logic_operations(pattern, "md5", true, true), 2 * 47);
  EXPECT_LE(logic_operations(prefixed, "md5", true), 2 * 49);
  EXPECT_LE(logic_operations(pattern, "ntlm", true), 2 * 27);
  EXPECT_LE(logic_operations(pattern, "sha256", true), logic_operations(pattern, "sha256") * 9 / 10);
}

// Whatever the graph, a cell whose values are the targets must score zero.
TEST(Passes, AnEqualityScoresZeroWhereItHolds) {
  for (u64 seed = 0; seed < 300; ++seed) {
    Program program = random_program(seed, 60, false);
    Graph& graph = program.graph;
    std::vector<Value> v = {Value(graph, program.score), row_index(graph), column_index(graph) + 1};
    for (u64 step = 0; step < seed % 9; ++step) {
      const Value added = (seed >> step) % 3 == 0 ? column_index(graph) ^ row_index(graph) : row_index(graph) * step;
      v = {v[1], v[2], rotl(v[0] + (v[1] & v[2]) + added, 7) ^ (step % 2 == 0 ? v[2] : byte_swap(v[1]))};
    }
    program.score = no_id;
    program.next_state = {v[0].id(), v[1].id(), v[2].id()};
    const Words table = random_words(seed, random_table_words);
    Words inputs = random_words(seed + 1, random_inputs);
    Surroundings at{inputs, {table, table}, {}, u32(seed * 77), u32(seed * 1234567)};
    std::vector<Id> targets;
    for (const u32 value : interpret(program, at)) {
      targets.push_back(input(graph, inputs.size()).id());
      inputs.push_back(value);
    }
    at.inputs = inputs;
    ASSERT_EQ(interpret(score_equality(program, program.next_state, targets), at), Words{0}) << "seed " << seed;
  }
}

}  // namespace
}  // namespace quern::test
