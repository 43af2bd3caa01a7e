#include "flac/encoder.h"

#include <nettle/md5.h>

#include <future>

#include "flac/error.h"
#include "flac/frame.h"
#include "flac/header.h"
#include "flac/verify.h"

namespace quern_flac {
namespace {

// Of the samples as little-endian numbers of whole bytes.
class AudioMd5 {
 public:
  AudioMd5() { md5_init(&context_); }

  static Bytes pack(std::span<const i32> samples, u32 bits) {
    return (bits <= 8 ? pack_as<1> : bits <= 16 ? pack_as<2> : pack_as<3>)(samples);
  }

  void add(std::string_view packed) {
    md5_update(&context_, packed.size(), reinterpret_cast<const u8*>(packed.data()));
  }

  Bytes finish() {
    Bytes digest(MD5_DIGEST_SIZE, 0);
    md5_digest(&context_, digest.size(), reinterpret_cast<u8*>(digest.data()));
    return digest;
  }

 private:
  template <size_t Width>
  static Bytes pack_as(std::span<const i32> samples) {
    Bytes packed(samples.size() * Width, 0);
    char* to = packed.data();
    for (const i32 sample : samples)
      for (size_t byte = 0; byte < Width; ++byte) *to++ = char(sample >> 8 * byte);
    return packed;
  }

  md5_ctx context_{};
};

struct Frames {
  Bytes bytes;
  std::vector<std::pair<u32, u32>> sizes;  // in samples, and in bytes
};

Frames encode_batch(const Plan& plan, Search& search, u64 position, u32 length) {
  const size_t channels = plan.format.channels, signals = signal_count(plan.format);
  const std::span<const i32> samples = search.samples().first(length * channels);
  const Found found = search.run(length);
  Frames frames;
  frames.bytes.reserve(samples.size() * plan.format.bits / 8 + 64 * found.blocks.size());
  for (size_t i = 0; i < found.blocks.size(); ++i) {
    const auto [first, size] = found.blocks[i];
    const size_t start = frames.bytes.size();
    append_frame(frames.bytes, plan, position + first, samples.subspan(first * channels, size * channels),
                 std::span(found.subframes).subspan(i * signals, signals));
    frames.sizes.emplace_back(size, frames.bytes.size() - start);
  }
  verify_frames(plan, frames.bytes, position, samples);
  return frames;
}

// Each of its two threads waits for that of the batch before, when it comes to what must be in order.
struct PendingBatch {
  ~PendingBatch() {
    if (hashed.valid()) hashed.wait();
    if (written.valid()) written.wait();
  }

  std::shared_future<void> hashed;
  std::shared_future<Totals> written;
};

}  // namespace

Search& Encoder::search(size_t index) {
  if (index < searches_.size()) return searches_[index];
  const std::lock_guard lock(kernels_.mutex);
  return searches_.emplace_back(kernels_);
}

Totals Encoder::encode(Input& input, OutputFile& output, const std::function<void(const Totals&)>& on_progress) {
  const size_t max_pending = kernels_.device.is_gpu() ? 8 : 3;
  Header header(plan(), std::move(input.metadata), input.length);
  AudioMd5 md5;
  Totals totals{0, header.size()};
  std::deque<PendingBatch> pending;
  const auto retire = [&] {
    pending.front().hashed.get();
    on_progress(totals = pending.front().written.get());
    pending.pop_front();
  };
  const auto first_is_written = [&] {
    return pending.front().written.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };

  for (u64 index = 0, position = 0;; ++index) {
    while (pending.size() == max_pending || (!pending.empty() && first_is_written())) retire();
    Search& one = search(index % max_pending);
    const u32 length = u32(input.read(one.samples()));
    if (length == 0) break;

    const bool is_alone = pending.empty();
    auto hash = [&, length, before = is_alone ? std::shared_future<void>() : pending.back().hashed]() mutable {
      const Bytes packed =
          AudioMd5::pack(one.samples().first(size_t(length) * plan().format.channels), plan().format.bits);
      if (before.valid()) std::exchange(before, {}).get();  // let go, or the chain would hold every batch
      md5.add(packed);
    };
    auto write = [&, position, length, so_far = totals,
                  before = is_alone ? std::shared_future<Totals>() : pending.back().written]() mutable {
      const Frames frames = encode_batch(plan(), one, position, length);
      if (before.valid()) so_far = std::exchange(before, {}).get();
      output.write_at(so_far.bytes, frames.bytes);
      for (const auto& [samples, bytes] : frames.sizes) header.add_frame(samples, bytes);
      return Totals{position + length, so_far.bytes + frames.bytes.size()};
    };
    PendingBatch& batch = pending.emplace_back();
    batch.hashed = std::async(std::launch::async, std::move(hash));
    batch.written = std::async(std::launch::async, std::move(write));
    position += length;
    if (length < kernels_.batch_length) break;
  }
  while (!pending.empty()) retire();

  const Bytes digest = md5.finish();
  if (!input.md5.empty() && input.md5 != digest) fail("it is damaged: its audio does not match its MD5");
  output.write_at(0, header.encode(digest));
  return totals;
}

}  // namespace quern_flac
