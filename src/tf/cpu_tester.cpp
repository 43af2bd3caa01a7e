#include <fmt/format.h>

#include <array>
#include <bit>
#include <deque>
#include <mutex>
#include <thread>

#include "device/cpu.h"
#include "tf/host_powers.h"
#include "tf/portable.h"
#include "tf/sieve_primes.h"
#include "tf/tester.h"

namespace quern::tf {
namespace {

// A tile's bits fill the first-level cache. Its powers cost so little that a deeper sieve would lose.
constexpr u32 host_tile_rows = 1 << 18, host_sieve_depth = 1 << 15;

// A batch, as the threads that work on its tiles share it.
struct HostBatch {
  void run_tile(u32 index) {
    const u32 class_index = batch.first_class + index / tiles, class_of_k = plan->classes[class_index];
    const u64 first_row = u64(index % tiles) * host_tile_rows;
    const auto rows = u32(std::min<u64>(batch.rows_of(class_of_k) - first_row, host_tile_rows));
    const Big k = batch.k_at(class_of_k, first_row), q = 2 * k * plan->exponent + 1;
    const std::vector<u64> struck = sieve(u32(k.get_ui()), Big(k >> 32).get_ui(), rows);
    const Candidates candidates{plan->exponent, plan->levels[batch.level].bits, q.get_ui(), Big(q >> 64).get_ui(),
                                2 * u64(wheel) * plan->exponent};
    std::vector<Report> own;
    std::array<u32, 64 * host_lanes> left{}, residues{};
    for (u32 word = 0; word < struck.size();) {
      size_t count = 0;
      for (; word < struck.size() && count + 64 <= left.size(); ++word)
        for (u64 bits = ~struck[word]; bits != 0; bits &= bits - 1)
          left[count++] = 64 * word + u32(std::countr_zero(bits));
      // Earlier rows fill the last vector.
      powers(candidates, {left.data(), round_up(count, host_lanes)}, residues.data());
      for (size_t i = 0; i < count; ++i)
        if (((residues[i] ^ 1) & batch.mask) == 0 || residues[i] == batch.probe)
          own.push_back({class_index, first_row + left[i], residues[i]});
    }
    const std::lock_guard lock(mutex);
    harvest.reports.insert(harvest.reports.end(), own.begin(), own.end());
    harvest.rows += rows;
  }

  std::vector<u64> sieve(u32 k0, u64 k12, u32 rows) const {
    std::vector<u64> struck(divide_up(rows, 64u));
    for (const u32 *entry = table->data(), *end = entry + 4 * size_t(primes); entry != end; entry += 4)
      strike(struck, first_multiple(k0, k12, entry[0], entry[1], entry[2], entry[3]), entry[0]);
    if (rows % 64 != 0) struck.back() |= ~u64(0) << rows % 64;
    return struck;
  }

  // A prime's multiples repeat after that many words, so a small one is struck once and then copied.
  static void strike(std::vector<u64>& struck, u32 first, u32 prime) {
    u64* const words = struck.data();
    const size_t size = struck.size();
    if (prime > 128 || size < 4 * size_t(prime)) {
      for (size_t row = first; row < 64 * size; row += prime) words[row / 64] |= u64(1) << row % 64;
      return;
    }
    std::array<u64, 128> period{};
    for (u32 row = first; row < 64 * prime; row += prime) period[row / 64] |= u64(1) << row % 64;
    for (size_t start = 0; start < size; start += prime)
      for (size_t i = 0, count = std::min<size_t>(prime, size - start); i < count; ++i) words[start + i] |= period[i];
  }

  std::shared_ptr<const TesterPlan> plan;
  std::shared_ptr<const Words> table;
  Batch batch;
  HostPowers powers;
  u32 primes, tiles;  // the second a class
  std::mutex mutex{};
  Harvest harvest{};
};

class CpuTester final : public Tester {
 public:
  CpuTester(std::shared_ptr<device::Device> device, const TesterPlan& plan)
      : device_(std::move(device)),
        plan_(std::make_shared<TesterPlan>(plan)),
        table_(std::make_shared<Words>(sieve_table(plan.exponent, host_sieve_depth))),
        isa_(device::chosen_isa()),
        form_(plan.form.value_or(fastest_host_form(isa_))) {}

  // The device may go on to other work, which must not get our outcomes.
  ~CpuTester() override {
    for (size_t left = pending_.size(); left > 0; --left) {
      try {
        while (!device_->poll()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      } catch (const std::exception&) {
        continue;  // nobody wants that batch any more
      }
    }
  }

  std::optional<u32> prepare(size_t /*level*/) override { return host_tile_rows; }

  void submit(const Batch& batch) override {
    const Level& level = plan_->levels[batch.level];
    const std::shared_ptr<HostBatch> work(new HostBatch{plan_, table_, batch, host_powers(form_, level.bits, isa_),
                                                        primes_up_to(*table_, sieve_depth(level, host_sieve_depth)),
                                                        u32(divide_up<u64>(batch.rows, host_tile_rows))});
    const auto native = std::make_shared<ir::Native>();
    native->on_host = [work](const ir::Native::Call& call) {
      for (u32 tile = call.first_row; tile < call.end_row; ++tile) work->run_tile(tile);
    };
    device_->submit({.kernel = device_->compile({.native = native}), .area = {0, batch.classes * work->tiles}});
    pending_.push_back(work);
  }

  std::optional<Harvest> poll() override {
    // It is off the list while the device may throw, since the device has then forgotten it too.
    const std::shared_ptr<HostBatch> work = std::move(pending_.front());
    pending_.pop_front();
    const std::optional<device::Outcome> outcome = device_->poll();
    if (!outcome) return pending_.push_front(work), std::nullopt;
    const Form form = form_at(plan_->levels[work->batch.level].bits, form_);
    return Harvest{std::move(work->harvest.reports),
                   work->harvest.rows,
                   outcome->start,
                   outcome->end,
                   {{fmt::format("trial factoring in {}", name_of(form)), {.calls = 1}}}};
  }

 private:
  std::shared_ptr<device::Device> device_;
  std::shared_ptr<const TesterPlan> plan_;
  std::shared_ptr<const Words> table_;
  std::optional<codegen::Isa> isa_;
  Form form_;
  std::deque<std::shared_ptr<HostBatch>> pending_;
};

}  // namespace

std::unique_ptr<Tester> open_cpu_tester(const std::shared_ptr<device::Device>& device, const TesterPlan& plan) {
  return std::make_unique<CpuTester>(device, plan);
}

}  // namespace quern::tf
