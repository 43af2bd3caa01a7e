#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "base/background.h"
#include "base/error.h"
#include "gpu/buffer_pool.h"
#include "gpu/kernel_cache.h"
#include "gpu/timed_stream.h"
#include "tf/kernel_source.h"
#include "tf/sieve_primes.h"

namespace quern::tf {
namespace {

// What the kernel writes: see `report` in tile.cl.
constexpr u32 counter_words = 2, report_words = 3, found_words = counter_words + report_words * max_reports;

struct BuiltKernel {
  BuiltKernel(gpu::Gpu& gpu, KernelKind kind) : text(gpu, kind), function(gpu.build(text.source())) {}

  TileKernel text;
  std::unique_ptr<gpu::GpuFunction> function;
};

// What the launches of one plan on one card share.
struct Card {
  Card(std::shared_ptr<device::Device> owner, TesterPlan own_plan)
      : device(std::move(owner)), gpu(*device->gpu()), plan(std::move(own_plan)) {
    u32 depth = 0;
    for (const Level& level : plan.levels) depth = std::max(depth, sieve_depth(level, deepest_sieve_on(gpu)));
    table = sieve_table(plan.exponent, depth);
    Words padded = table;
    padded.resize(table.size() + 4 * size_t(max_block_threads));
    primes = upload(padded);
    classes = upload(plan.classes);
    zeros = upload(Words(counter_words));
  }

  std::unique_ptr<gpu::GpuBuffer> upload(const Words& words) const {
    std::unique_ptr<gpu::GpuBuffer> buffer = gpu.allocate(words.size());
    gpu.write(*buffer, words);
    return buffer;
  }

  void launch(gpu::GpuQueue& queue, const BuiltKernel& kernel, const Batch& batch, gpu::GpuBuffer& found) const {
    queue.copy(found, *zeros, counter_words);
    const std::array<const gpu::GpuBuffer*, 3> buffers = {primes.get(), classes.get(), &found};
    queue.launch(*kernel.function, batch.classes * kernel.text.tiles_of(batch), kernel.text.threads,
                 kernel.text.arguments(plan.exponent, plan.levels[batch.level], batch, table), buffers);
  }

  std::shared_ptr<device::Device> device;
  gpu::Gpu& gpu;
  TesterPlan plan;
  Words table;
  std::unique_ptr<gpu::GpuBuffer> primes, classes, zeros;
};

// Short tiles, since a card with few FP64 units takes thirty times as long over them.
Form time_forms(const std::shared_ptr<device::Device>& device, const Range& range, std::span<const KernelKind> kinds) {
  constexpr u32 rows = 1 << 15;
  const Big first_k = range.all_ks().begin;
  const Card card(device, {range.exponent, Words(8 * size_t(device->info().compute_units), range.classes()[0]),
                           range.levels_in({first_k, first_k + wheel * rows})});
  const std::unique_ptr<gpu::GpuBuffer> found = card.gpu.allocate(found_words);
  const std::unique_ptr<gpu::GpuQueue> queue = card.gpu.make_queue();
  std::vector<BuiltKernel> kernels;
  for (const KernelKind& kind : kinds) kernels.emplace_back(card.gpu, kind);
  std::vector<double> seconds(kinds.size(), 1e9);
  for (size_t turn = 0; turn < 4 * kinds.size(); ++turn) {
    const std::unique_ptr<gpu::GpuEvent> start = queue->mark();
    card.launch(*queue, kernels[turn % kinds.size()], {0, first_k, 0, u32(card.plan.classes.size()), rows, wheel, ~0u},
                *found);
    const std::unique_ptr<gpu::GpuEvent> end = queue->mark();
    wait_for(*end);
    seconds[turn % kinds.size()] = std::min(seconds[turn % kinds.size()], end->seconds_since(*start));
  }
  return kinds[size_t(std::ranges::min_element(seconds) - seconds.begin())].form;
}

// It is timed once for a model of card, and again when the kernels change.
Form fastest_form(const std::shared_ptr<device::Device>& device) {
  const gpu::Gpu& gpu = *device->gpu();
  if (!gpu.limits().has_doubles) return Form::integer;
  if (!gpu.info().is_gpu) return Form::fp64;
  const Range range{136'279'841, 74, 75};
  const auto kind = [&](Form form) { return KernelKind(form, range.high_bits, range.exponent); };
  const std::array kinds = {kind(Form::integer), kind(Form::fp64)};
  const Bytes choice = gpu::cached_binary("the fastest trial factoring on " + gpu.info().name,
                                          TileKernel(gpu, kinds[0]).source() + TileKernel(gpu, kinds[1]).source(),
                                          [&] { return Bytes(1, char(time_forms(device, range, kinds))); });
  return kinds.at(u8(choice.at(0))).form;
}

class GpuTester final : public Tester {
 public:
  GpuTester(const std::shared_ptr<device::Device>& device, const TesterPlan& plan)
      : device_(device),
        plan_(plan),
        card_([=] { return std::make_unique<Card>(device, plan); }, gpu::max_seconds_to_compile),
        form_([device, form = plan.form] { return form ? *form : fastest_form(device); }, gpu::max_seconds_to_compile),
        pool_(*device->gpu()) {
    if (plan.form.value_or(Form::integer) != Form::integer && !device->gpu()->limits().has_doubles)
      throw DeviceError("it has no double precision; use --arithmetic integer");
  }

  ~GpuTester() override { stream_.finish(); }

  std::optional<u32> prepare(size_t level) override {
    if (!form_.is_ready()) return std::nullopt;
    const Kernel& kernel = kernel_for(level);
    if (level + 1 < plan_.levels.size()) kernel_for(level + 1);
    return kernel.is_ready() && card_.is_ready() ? std::optional(kernel.get().text.rows()) : std::nullopt;
  }

  // Launches take turns on two queues, so that one fills the card as the other drains.
  void submit(const Batch& batch) override {
    std::swap(queues_[0], queues_[1]);
    if (!queues_[0]) queues_[0] = device_->gpu()->make_queue();
    const BuiltKernel& kernel = kernel_for(batch.level).get();
    const std::shared_ptr<gpu::GpuBuffer> found = pool_.take(found_words);
    stream_.begin(*queues_[0]);
    card_.get()->launch(*queues_[0], kernel, batch, *found);
    stream_.count(fmt::format("trial factoring in {}", name_of(kernel.text.kind.form)), kernel.function.get(), 1);
    stream_.end();
    pending_.emplace_back(batch, found);
  }

  std::optional<Harvest> poll() override {
    std::optional<gpu::TimedStream::Timing> timing = stream_.poll();
    if (!timing) return std::nullopt;
    const auto [batch, found] = std::move(pending_.front());
    pending_.pop_front();
    Words words(counter_words + report_words * 256);
    device_->gpu()->read(*found, 0, words);
    if (words[0] > max_reports) throw DeviceError("it reported {} candidates at once, which cannot be right", words[0]);
    const size_t used = counter_words + report_words * size_t(words[0]);
    if (used > words.size()) {
      words.resize(used);
      device_->gpu()->read(*found, 0, words);
    }
    Harvest harvest{{}, words[1], timing->start, timing->end, std::move(timing->kernels)};
    const TileKernel& kernel = kernel_for(batch.level).get().text;
    const u32 tiles = kernel.tiles_of(batch);
    for (size_t at = counter_words; at < used; at += report_words)
      harvest.reports.push_back({batch.first_class + words[at] / tiles,
                                 u64(words[at] % tiles) * kernel.rows() + words[at + 1], words[at + 2]});
    return harvest;
  }

 private:
  using Kernel = Background<BuiltKernel>;

  KernelKind kind_for(size_t index) const {
    const Level& level = plan_.levels[index];
    const bool repays = level.rows() * plan_.classes.size() >= 4 * device_->info().specialize_from;
    return {form_.get(), level.bits, plan_.is_special.value_or(repays) ? std::optional(plan_.exponent) : std::nullopt};
  }

  const Kernel& kernel_for(size_t level) {
    const KernelKind kind = kind_for(level);
    const auto build = [device = device_, kind] { return BuiltKernel(*device->gpu(), kind); };
    return kernels_.try_emplace(kind, build, gpu::max_seconds_to_compile).first->second;
  }

  std::shared_ptr<device::Device> device_;
  TesterPlan plan_;
  Background<std::unique_ptr<Card>> card_;
  Background<Form> form_;
  std::map<KernelKind, Kernel> kernels_;
  gpu::BufferPool pool_;
  std::array<std::unique_ptr<gpu::GpuQueue>, 2> queues_;
  gpu::TimedStream stream_;
  std::deque<std::pair<Batch, std::shared_ptr<gpu::GpuBuffer>>> pending_;
};

}  // namespace

std::unique_ptr<Tester> open_gpu_tester(const std::shared_ptr<device::Device>& device, const TesterPlan& plan) {
  return std::make_unique<GpuTester>(device, plan);
}

}  // namespace quern::tf
