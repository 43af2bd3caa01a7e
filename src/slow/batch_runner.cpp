#include "slow/batch_runner.h"

#include <fmt/format.h>

namespace quern::slow {
namespace {

// Of one batch of native work. The host holds several batches' inputs at a time.
constexpr u64 max_native_pairs = 1 << 17, max_input_words = 1 << 22;

std::vector<hash::Phase> phases_of(const CostClass& own) { return own.scheme().native.value().phases(own.model.costs); }

u64 most_native_pairs(const CostClass& own, u64 scratch_bytes) {
  const hash::Phase phase = phases_of(own).back();
  return std::clamp<u64>(std::min(scratch_bytes / own.scratch_bytes, max_input_words / phase.input_words / phase.rows),
                         1, max_native_pairs);
}

}  // namespace

u64 BatchRunner::room() { return *(room_ = room_ ? room_ : usable_bytes(*device_, job_.options().max_memory)); }

const search::Compiled* BatchRunner::native_kernel(const hash::Scheme& scheme) {
  return kernel(scheme.name, [&scheme] { return ir::Program{.native = scheme.native.value().loop}; });
}

u32 BatchRunner::native_wave(const CostClass& own) {
  return divide_up(native_kernel(own.scheme())->kernel->rows_to_fill, phases_of(own).back().rows);
}

// Once, for all classes: it may be most of the card, and the old could not be freed while launches use it.
bool BatchRunner::allocate_scratch() {
  const auto is_native = [&](const auto& one) { return one->scheme().native && one->scratch_bytes <= room(); };
  const auto is_compiling = [&](const auto& one) {
    return one->scheme().native && native_kernel(one->scheme()) == nullptr;
  };
  if (std::ranges::count_if(job_.classes(), is_compiling) != 0) return false;
  const u64 for_more_waves = device_->info().is_gpu ? 1 << 29 : 1 << 24;
  u64 bytes = 0, result_words = 0;
  for (const auto& one : job_.classes()) {
    if (!is_native(one)) continue;
    const u64 wanted = std::max(native_wave(*one) * one->scratch_bytes, for_more_waves);
    const u64 pairs =
        at_most(job_.expected_candidates() * one->groups.size(), most_native_pairs(*one, std::min(wanted, room())));
    bytes = std::max(bytes, pairs * one->scratch_bytes);
  }
  for (const auto& one : job_.classes())
    if (const hash::Phase last = is_native(one) ? phases_of(*one).back() : hash::Phase{}; last.result_words != 0)
      result_words = std::max(result_words, most_native_pairs(*one, bytes) * last.result_words * last.rows);
  scratch_ = device_->make_state(u32(divide_up<u64>(bytes, 4096)), 1024, {});
  results_ = device_->make_state(u32(result_words), 1, {});
  return true;
}

u32 BatchRunner::state_rows(u32 words) const {
  const gpu::DeviceInfo& device = device_->info();
  const u64 bytes =
      std::min({device.plannable_bytes() / 16, job_.options().max_memory / 16, u64(device.is_gpu ? 320 : 16) << 20});
  return u32(std::clamp<u64>(bytes / 4 / words, 1, u64(device.compute_units) * (device.is_gpu ? 4096 : 16384)));
}

std::optional<BatchRunner::Capacity> BatchRunner::capacity_for(const CostClass& own) {
  const gpu::DeviceInfo& device = device_->info();
  if (const std::optional<hash::RecordedWork>& work = own.scheme().recorded) {
    std::map<u32, u32> rows_by_words;
    for (u32 words = 1; words < 1 << 16; words *= 2) rows_by_words[words] = state_rows(words);
    return Capacity{device.compute_units * (device.is_gpu ? 512 : std::max(16u, rows_at_once_[&own.scheme()])),
                    [rows_by_words, words_for = work->state_words](size_t longest) {
                      return rows_by_words.lower_bound(words_for(longest))->second;
                    }};
  }
  if (!scratch_ && !allocate_scratch()) return std::nullopt;
  const hash::Phase last = phases_of(own).back();
  const auto most = u32(
      std::min<u64>(most_native_pairs(own, 4 * scratch_->size()), results_->size() / last.result_words / last.rows));
  return Capacity{std::min(native_wave(own), most), [most](size_t) { return most; }};
}

// A pair of lengths gets a loop of its own once the work on it, or what is likely to come, repays the compiler. The
// general loop serves it meanwhile, if that is there.
const search::Compiled* BatchRunner::loop_kernel(const Batch& batch) {
  const CostClass& own = *batch.cost_class;
  const hash::Scheme& scheme = own.scheme();
  const auto compile = [&](const Bytes& key, std::optional<std::pair<size_t, size_t>> lengths) {
    return kernel(key, [&scheme, lengths] {
      ir::Program program;
      scheme.recorded.value().loop(program, record_pair(program.graph, lengths), input(program.graph, 0),
                                   input(program.graph, 1));
      return program;
    });
  };
  if (batch.has_one_length && job_.options().loops != SlowOptions::Loops::general) {
    constexpr double seconds_a_fast_hash = 7e-8;
    const Bytes key = fmt::format("{} of {} bytes, salt of {}", scheme.name, batch.longest, own.model.bytes.size());
    const double enough = seconds_a_fast_hash * double(device_->info().specialize_from);
    const double whole_job =
        double(at_most(job_.expected_candidates() * own.groups.size(), u64(1) << 50)) * own.seconds;
    const bool is_common = batch.size() >= capacity_for(own).value().wave / 2 && whole_job >= 8 * enough;
    const bool is_asked = job_.options().loops == SlowOptions::Loops::special;
    if (is_asked || is_common || work_by_kernel_[key] >= enough) {
      work_by_kernel_[key] = enough;
      const search::Compiled* special = compile(key, std::pair(batch.longest, own.model.bytes.size()));
      if (special != nullptr || is_asked || !has_general_loop_.contains(&scheme)) return special;
    } else if (has_general_loop_.contains(&scheme) && compile(scheme.name, {}) != nullptr) {
      work_by_kernel_[key] += batch.size() * own.seconds;
    }
  }
  has_general_loop_.insert(&scheme);
  return compile(scheme.name, {});
}

search::Steps BatchRunner::steps_of(const Batch& batch, const search::Compiled& compiled, u32 count,
                                    const Words& inputs) {
  const CostClass& own = *batch.cost_class;
  const hash::Scheme& scheme = own.scheme();
  search::Steps steps{compiled.name, {.kernel = compiled.kernel, .area = {0, batch.size()}}, count};
  const std::function<Words()>& constants =
      scheme.native ? scheme.native->constants : scheme.recorded.value().constants;
  if (constants && !constants_.contains(&scheme)) constants_[&scheme] = std::make_shared<Words>(constants());
  if (constants) steps.launch.tables[hash::constants_table] = constants_[&scheme];
  steps.inputs = [inputs](u32 taken, u32 now) {
    Words all = {taken, now};
    all.insert(all.end(), inputs.begin(), inputs.end());
    return all;
  };
  // Costs change how long a step takes only in native work, and lengths only in recorded.
  auto& timer = timers_[{&compiled, scheme.native ? own.model.costs : hash::Costs{}, batch.phase,
                         scheme.native ? 0 : batch.longest / 16}];
  steps.timer = timer = timer ? timer : std::make_shared<search::StepTimer>();
  return steps;
}

bool BatchRunner::add_batch(const Batch& batch, const OnResult& on_result) {
  const CostClass& own = *batch.cost_class;
  const hash::Scheme& scheme = own.scheme();
  search::Steps steps{};
  if (scheme.native) {
    const hash::Phase phase = phases_of(own)[batch.phase];
    steps = steps_of(batch, *native_kernel(scheme), phase.steps, phase.costs);
    steps.segment = phase.segment;
    device::Launch& launch = steps.launch;
    launch.area.rows *= phase.rows;
    std::tie(launch.tables[0], launch.state, launch.scratch) = std::tuple(batch.input, results_, scratch_);
    launch.snapshot_words = size_t(launch.area.rows) * phase.result_words;
  } else {
    const hash::RecordedWork& work = scheme.recorded.value();
    const u32 count = work.steps(own.model.costs), words = std::bit_ceil(work.state_words(batch.longest));
    const search::Compiled* const start = kernel(scheme.name + ", start", [&work] {
      ir::Program program;
      work.start(program, record_pair(program.graph));
      return program;
    });
    if (start == nullptr && own.targets->size() > 50'000)
      return false;  // beside so many, one compiler is memory enough
    const search::Compiled* const loop = count != 0 ? loop_kernel(batch) : start;
    if (start == nullptr || loop == nullptr) return false;
    rows_at_once_[&scheme] = loop->kernel->rows_at_once;
    std::shared_ptr<device::State>& state = states_[words];
    if (!state) state = device_->make_state(state_rows(words), words, {});
    steps = steps_of(batch, *loop, std::max(count, 1u),
                     {u32(batch.longest), u32(own.model.bytes.size()), batch.text_stride});
    device::Launch& launch = steps.launch;
    std::tie(launch.tables[0], launch.tables[1], launch.tables[2], launch.state) =
        std::tuple(batch.pairs, batch.texts, own.salts, state);
    if (batch.text_stride != 0)
      launch.tables[0] = std::make_shared<Words>(batch.pairs->begin(), batch.pairs->begin() + 2);
    launch.snapshot_words = (own.mask.size() - 1) * state->rows + batch.size();
    device::Launch first = launch;
    std::tie(first.kernel, first.inputs) = std::pair(start->kernel, steps.inputs(0, 0));
    if (count != 0) add_stage([=, this] { return search::submit(*device_, first, start->name); });
  }
  steps.on_end = [on_result, timer = steps.timer, count = steps.count, stride = steps.launch.state->rows](
                     const Words& result, runner::Completion& completion) {
    on_result(result, stride, 1e-9 * timer->nanoseconds * count, completion.end);
  };
  add_steps(std::move(steps));
  return true;
}

}  // namespace quern::slow
