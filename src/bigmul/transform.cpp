#include "bigmul/transform.h"

#include <deque>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "bigmul/digits.h"
#include "gpu/buffer_pool.h"
#include "gpu/timed_stream.h"

namespace quern::bigmul {
namespace {

using SharedBuffer = std::shared_ptr<gpu::GpuBuffer>;

class Transform final : public Arithmetic {
 public:
  Transform(gpu::Gpu& gpu, const Family& family, Modulus modulus, Shape shape, Use use)
      : gpu_(gpu), family_(family), modulus_(modulus), shape_(std::move(shape)) {
    std::vector<Step> steps = {Step::square, Step::carry, Step::load};
    if (shape_.depth != 1) steps.insert(steps.end(), {Step::split, Step::join});
    if (use != Use::timing) steps.insert(steps.end(), {Step::prepare, Step::multiply, Step::read});
    if (use == Use::pm1) steps.insert(steps.end(), {Step::triple, Step::difference});
    std::vector<std::future<void>> builds;
    for (const Step step : steps) {
      Compiled& kernel = kernels_[size_t(step)];
      kernel.name = fmt::format("{}, {}", shape_.name(), step_names[size_t(step)]);
      kernel.source = family.source(step, shape_, modulus_, gpu.limits(), gpu.info().is_gpu);
      builds.push_back(std::async(std::launch::async, [&gpu, &kernel] {
        kernel.function = gpu.build_for(kernel.source.text, kernel.source.needs);
      }));
    }
    upload_tables();
    if (use == Use::pm1) make_triple_mailboxes();
    for (auto& build : builds) build.get();
  }

  ~Transform() override { stream_.finish(); }

  std::string describe() const override {
    return fmt::format("{} transform of {} words in {} passes ({}), with {:.2f} bits a word",
                       &family_ == &integer_family() ? "an integer" : "a", length(), shape_.depth == 1 ? 2 : 4,
                       shape_.name(), double(modulus_.exponent) / length());
  }

  u32 length() const override { return shape_.words(); }

  // NVIDIA's OpenCL holds about a thousand kernels in a queue, and keeps a core spinning while that is full.
  u32 largest_batch() const override {
    return dialect_ == gpu::Dialect::opencl_nvidia ? 400 / (shape_.depth == 1 ? 2 : 4) : ~0u;
  }

  void load(Register to, const Big& value) override {
    const SharedBuffer words = pool_.take(to_load_.size());
    shifts_.erase(to);
    to_digits(value, modulus_, to_load_, sizes_.has_wide_digits);
    gpu_.write(*words, to_load_);
    run_columns(Step::load, to_change(to), *words);
    stream_.hold(words);
    if (triple_mailboxes_) queue_->copy(*triple_mailboxes_, *empty_mailboxes_, sizes_.triple_mailboxes);
  }

  void load_shifted(Register to, const Big& value, u32 shift) override {
    load(to, reduce(value << shift, modulus_));
    shifts_[to] = shift;
  }

  void copy(Register to, Register from) override {
    open_batch();
    queue_->copy(to_change(to), *registers_.at(from), sizes_.residue);
  }

  void square(Register x, u64 times, int addend) override {
    if (times == 0) return;
    const gpu::GpuBuffer& data = to_change(x);
    const auto next = [&, &shift = shifts_[x]](u64 squarings) {
      times -= squarings;
      return shift = shift_after(shift, squarings, modulus_.exponent);
    };
    // By itself, so that its kernels can be timed. It leaves the next shift on the device, for the recordings.
    run_squaring(data, {addend, next(1)}, false);
    for (const u64 size : {u64(64), u64(8)})
      for (u64 rounds = times / size; rounds != 0; --rounds, next(size)) replay(data, size, addend, 0);
    for (u64 left = times; left != 0; --left) run_squaring(data, {addend, next(1)}, false);
  }

  void multiply(Register x, Register factor) override {
    if (std::exchange(prepared_, factor) != factor) keep(own_slot, factor);
    multiply_by_kept(x, own_slot, std::nullopt);
  }

  // There is a recording for each byte of an exponent.
  void raise(Register x, u64 times, const Big& bits) override {
    const gpu::GpuBuffer& data = to_change(x);
    for (; times % 8 != 0; --times) run_squaring(data, {}, mpz_tstbit(bits.get_mpz_t(), times - 1) != 0);
    for (; times != 0; times -= 8)
      replay(data, 8, 0, u8(mpz_getlimbn(bits.get_mpz_t(), mp_size_t((times - 8) / 64)) >> (times - 8) % 64));
  }

  // A slot holds a whole spectrum.
  void keep(Slot to, Register from) override {
    std::unique_ptr<gpu::GpuBuffer>& spectrum = spectra_[to];
    if (!spectrum) spectrum = gpu_.allocate(sizes_.spectrum);
    const gpu::GpuBuffer* rows = registers_.at(from).get();
    if (shape_.depth != 1) run_middle(Step::split, to_change(scratch), *std::exchange(rows, &to_change(scratch)));
    run_rows(Step::prepare, *rows, *spectrum, *zero_);
  }

  void multiply_by_kept(Register x, Slot factor, std::optional<Slot> less) override {
    const gpu::GpuBuffer& data = to_change(x);
    run_product(less ? Step::difference : Step::multiply, data, *spectra_.at(factor),
                less ? *spectra_.at(*less) : *zero_);
    run_columns(Step::carry, data, *zero_);
  }

  Residue read(Register from) override {
    Reading& reading = open_batch().readings.emplace_back(Reading{pool_.take(to_load_.size()), shifts_[from], {}});
    run_columns(Step::read, *registers_.at(from), *reading.words);
    return reading.value.get_future();
  }

  void submit() override {
    open_batch().error = pool_.take(1);
    queue_->copy(*batches_.back().error, *counters_, 1);
    queue_->copy(*counters_, *zero_, 1);
    stream_.end();
  }

  std::optional<Batch> poll() override {
    std::optional<gpu::TimedStream::Timing> timing = stream_.poll();
    if (!timing) return std::nullopt;
    Outputs outputs = std::move(batches_.front());
    batches_.pop_front();
    u32 reported = 0;
    gpu_.read(*outputs.error, 0, {&reported, 1});
    const double error = family_.error_of(reported);
    std::erase_if(fetching_,
                  [](const auto& one) { return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    for (Reading& reading : outputs.readings)
      fetching_.push_back(std::async(std::launch::async, &Transform::fetch, this, std::move(reading)));
    return Batch{timing->start, timing->end, error < 0.5 ? error : 0.5, std::move(timing->kernels)};
  }

 private:
  static constexpr Register scratch = ~Register(0);
  static constexpr Slot own_slot = ~Slot(0);

  struct Compiled {
    KernelSource source{};
    std::unique_ptr<gpu::GpuFunction> function;
    std::string name;
  };

  // What a squaring adds: the value times 2^shift. From `stored_shift` on, the shift is one of two on the device.
  struct Addend {
    int value = 0;
    u32 shift = 0;
  };
  static constexpr u32 stored_shift = 1u << 31;

  struct Reading {
    SharedBuffer words;
    u32 shift;
    std::promise<Big> value;
  };

  // Of one batch.
  struct Outputs {
    SharedBuffer error;  // once it has been submitted
    std::vector<Reading> readings;
  };

  std::unique_ptr<gpu::GpuBuffer> upload(const Words& words) {
    auto buffer = gpu_.allocate(words.size());
    gpu_.write(*buffer, words);
    return buffer;
  }

  void upload_tables() {
    const TransformTables tables = family_.tables(shape_, modulus_);
    column_roots_ = upload(tables.column_roots);
    middle_roots_ = upload(tables.middle_roots);
    row_roots_ = upload(tables.row_roots);
    twists_ = upload(tables.twists);
    weights_ = upload(tables.weights);
    counters_ = upload({0, 0, 0, 0});
    zero_ = upload({0});
    mailboxes_ = gpu_.allocate(sizes_.mailboxes);
    queue_ = gpu_.make_queue();
  }

  // Tripled carries may need 64 bits where others do not. A load empties only the others' mailboxes by itself.
  void make_triple_mailboxes() {
    if (sizes_.triple_mailboxes == sizes_.mailboxes) return;
    Words empty(sizes_.triple_mailboxes);
    for (size_t high = 1; high < empty.size(); high += 2) empty[high] = 1u << 31;
    empty_mailboxes_ = upload(empty);
    triple_mailboxes_ = gpu_.allocate(empty.size());
  }

  Outputs& open_batch() {
    stream_.begin(*queue_);
    return batches_.empty() || batches_.back().error ? batches_.emplace_back() : batches_.back();
  }

  gpu::GpuBuffer& to_change(Register x) {
    if (prepared_ == x) prepared_.reset();
    std::unique_ptr<gpu::GpuBuffer>& buffer = registers_[x];
    if (!buffer) buffer = gpu_.allocate(sizes_.residue);
    return *buffer;
  }

  void run(Step step, Addend addend, std::initializer_list<const gpu::GpuBuffer*> buffers) {
    const Compiled& kernel = kernels_[size_t(step)];
    const auto enqueue = [&] {
      const std::array arguments = {u32(addend.value), addend.shift};
      queue_->launch(*kernel.function, kernel.source.blocks, kernel.source.threads, arguments, buffers);
    };
    if (recording_) return enqueue();
    open_batch();
    stream_.run(kernel.name, kernel.function.get(), std::ref(enqueue));
  }

  void run_rows(Step step, const gpu::GpuBuffer& data, const gpu::GpuBuffer& spectrum, const gpu::GpuBuffer& less) {
    run(step, {}, {&data, &spectrum, row_roots_.get(), twists_.get(), &less});
  }

  void run_middle(Step step, const gpu::GpuBuffer& to, const gpu::GpuBuffer& from) {
    if (shape_.depth != 1) run(step, {}, {&to, &from, middle_roots_.get()});
  }

  void run_columns(Step step, const gpu::GpuBuffer& data, const gpu::GpuBuffer& words, Addend addend = {0, 0}) {
    const auto& mailboxes = step == Step::triple && triple_mailboxes_ ? triple_mailboxes_ : mailboxes_;
    run(step, addend, {&data, &words, column_roots_.get(), weights_.get(), mailboxes.get(), counters_.get()});
  }

  void run_product(Step product, const gpu::GpuBuffer& data, const gpu::GpuBuffer& spectrum,
                   const gpu::GpuBuffer& less) {
    run_middle(Step::split, data, data);
    run_rows(product, data, spectrum, less);
    run_middle(Step::join, data, data);
  }

  void run_squaring(const gpu::GpuBuffer& data, Addend addend, bool triples) {
    run_product(Step::square, data, *zero_, *zero_);
    run_columns(triples ? Step::triple : Step::carry, data, *zero_, addend);
  }

  // The bits of `triplings` belong to the squarings, the lowest to the last.
  void replay(const gpu::GpuBuffer& data, u64 squarings, int addend, u64 triplings) {
    open_batch();  // first, since the event that starts a batch must not be recorded
    recording_ = true;
    std::function<void()>& recorded = recordings_[{&data, squarings, addend, triplings}];
    if (!recorded)
      recorded = queue_->record([this, &data, squarings, addend, triplings] {
        for (u64 i = squarings; i-- != 0;)
          run_squaring(data, {addend, stored_shift + u32(i % 2 == 0)}, (triplings >> i & 1) != 0);
      });
    recorded();
    recording_ = false;
    const auto count = [&](Step step, u64 calls) {
      if (const Compiled& kernel = kernels_[size_t(step)]; kernel.function)
        stream_.count(kernel.name, kernel.function.get(), calls);
    };
    for (const Step step : {Step::square, Step::split, Step::join}) count(step, squarings);
    count(Step::carry, squarings - u64(std::popcount(triplings)));
    count(Step::triple, u64(std::popcount(triplings)));
  }

  void fetch(Reading reading) {
    try {
      const std::lock_guard lock(fetch_mutex_);
      gpu_.read(*std::exchange(reading.words, nullptr), 0, fetched_);
      reading.value.set_value(
          unshifted(from_digits(fetched_, modulus_, sizes_.has_wide_digits), reading.shift, modulus_.exponent));
    } catch (...) {
      reading.value.set_exception(std::current_exception());
    }
  }

  gpu::Gpu& gpu_;
  gpu::Dialect dialect_ = gpu_.limits().dialect;
  const Family& family_;
  Modulus modulus_;
  Shape shape_;
  BufferSizes sizes_ = family_.sizes(shape_, modulus_.exponent);
  std::array<Compiled, step_names.size()> kernels_;
  std::unique_ptr<gpu::GpuBuffer> column_roots_, middle_roots_, row_roots_, twists_, weights_, mailboxes_, counters_,
      zero_;
  std::unique_ptr<gpu::GpuBuffer> triple_mailboxes_, empty_mailboxes_;
  gpu::BufferPool pool_{gpu_};
  std::map<Register, std::unique_ptr<gpu::GpuBuffer>> registers_;
  std::map<Slot, std::unique_ptr<gpu::GpuBuffer>> spectra_;
  std::map<Register, u32> shifts_;
  std::optional<Register> prepared_;  // whose spectrum is in our own slot

  std::unique_ptr<gpu::GpuQueue> queue_;
  std::map<std::tuple<const gpu::GpuBuffer*, u64, int, u64>, std::function<void()>> recordings_;
  bool recording_ = false;
  gpu::TimedStream stream_;
  std::deque<Outputs> batches_;
  std::mutex fetch_mutex_;
  Words fetched_ = Words(size_t(length()) * (sizes_.has_wide_digits ? 2 : 1)),
        to_load_ = fetched_;                 // kept, since fresh pages cost more than a copy
  std::vector<std::future<void>> fetching_;  // last, so that they are waited for first
};

}  // namespace

std::unique_ptr<Arithmetic> build_transform(gpu::Gpu& gpu, const Family& family, Modulus modulus, const Shape& shape,
                                            Use use) {
  return std::make_unique<Transform>(gpu, family, modulus, shape, use);
}

}  // namespace quern::bigmul
