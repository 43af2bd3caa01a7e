// The parts of quern-flac that need no device.
#include "flac/frame.h"
#include "flac/header.h"
#include "flac/input/decoder.h"
#include "flac/output_file.h"
#include "flac/recordings.h"
#include "flac/split.h"
#include "flac/verify.h"

namespace quern_flac {
namespace {

TEST(FlacSplit, IsTheCheapestOfAll) {
  const Plan plan({44100, 2, 16}, true);
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    const u32 length = 1 + u32(random() % 2800);
    const std::vector<Block> blocks = possible_blocks(plan, length);
    std::vector<u32> bits;
    std::map<std::pair<u32, u32>, u32> cost;
    for (const auto [first, size] : blocks) cost[{first, first + size}] = bits.emplace_back(size + random() % 999);

    u32 least = ~0u;
    for (u32 cuts = 0; cuts < 1u << (length - 1) / 256; ++cuts) {
      u32 sum = 0, start = 0;
      for (u32 end = 256; end < length; end += 256)
        if ((cuts >> (end / 256 - 1) & 1) != 0) sum += cost.at({std::exchange(start, end), end});
      least = std::min(least, sum + cost.at({start, length}));
    }
    u32 sum = 0, end = 0;
    for (const Block& block : cheapest_split(plan, blocks, bits))
      sum += cost.at({end, end + block.size}), end += block.size;
    EXPECT_EQ(end, length);
    EXPECT_EQ(sum, least);
  }
}

// 20 samples that rise by 1, with the first fixed predictor and Rice parameter 1.
struct Ramp {
  Ramp() {
    for (i32 i = 0; i < 20; ++i) samples.push_back(i);
    subframe.type = Subframe::fixed;
    subframe.order = 1;
    subframe.coefficients[0] = subframe.parameters[0] = 1;
    subframe.parameter_bits = 4;
    subframe.bits = 8 + 16 + 6 + 4 + 19 * 3;
  }

  Bytes frame(u64 position) const {
    Bytes bytes;
    append_frame(bytes, plan, position, samples, {&subframe, 1});
    return bytes;
  }

  Plan plan{{44100, 1, 16}, true};
  std::vector<i32> samples;
  Subframe subframe{};
};

TEST(FlacVerification, SeesEveryChange) {
  Ramp ramp;
  const Bytes frame = ramp.frame(512);
  const auto verdict = [&](const Bytes& bytes, u64 position) {
    return error_of([&] { verify_frames(ramp.plan, bytes, position, ramp.samples); });
  };
  EXPECT_EQ(verdict(frame, 512), "(no error)");
  for (size_t bit = 0; bit < 8 * frame.size(); ++bit) {
    Bytes changed = frame;
    changed[bit / 8] = char(changed[bit / 8] ^ 1 << bit % 8);
    EXPECT_TRUE(mentions(verdict(changed, 512), "does not decode")) << bit;
  }
  for (const Bytes& wrong : {Bytes(), frame + frame, frame + "junk", ramp.frame(256)})
    EXPECT_TRUE(mentions(verdict(wrong, 512), "does not decode"));
  ramp.samples.back() ^= 1;
  EXPECT_TRUE(mentions(verdict(frame, 512), "does not decode"));
}

TEST(FlacFrames, HaveEveryNumberAndRateThatLibFlacReads) {
  Ramp ramp;
  for (u32 bits = 0; bits <= 36; ++bits)
    for (const u64 position : {(u64(1) << bits) - 1, (u64(1) << bits) / 2})
      EXPECT_NO_THROW(verify_frames(ramp.plan, ramp.frame(position), position, ramp.samples)) << position;
  EXPECT_TRUE(mentions(error_of([&] { ramp.frame(u64(1) << 36); }), "with --best"));
  for (const u32 rate : {1u, 8000u, 39000u, 65535u, 65537u, 192000u, 255000u, 256000u, 655350u, 655360u, max_rate}) {
    ramp.plan.format.rate = rate;
    EXPECT_NO_THROW(verify_frames(ramp.plan, ramp.frame(0), 0, ramp.samples)) << rate;
    EXPECT_EQ(frame_header_can_name(rate), rate != 65537 && rate <= 655350) << rate;
  }
}

TEST(FlacFrames, AreNotWrittenFromWhatAFaultyDeviceSays) {
  for (u32 Subframe::*field : {&Subframe::bits, &Subframe::wasted, &Subframe::order, &Subframe::partition_order})
    for (const u32 change : {1u, ~0u, 1u << 20}) {
      Ramp ramp;
      ramp.subframe.*field += change;
      EXPECT_TRUE(mentions(error_of([&] { ramp.frame(0); }), "the device computed wrongly"));
    }
}

TEST(FlacHeader, SpreadsItsSeekPointsOverAStreamOfAnyLength) {
  for (const std::optional<u64> length : {std::optional<u64>(), std::optional(u64(4096) * 50000)}) {
    Header header(Plan({8000, 1, 16}, false), {}, length);
    for (int frame = 0; frame < 50000; ++frame) header.add_frame(4096, 100);
    const Bytes bytes = header.encode(Bytes(16, 1));
    ASSERT_EQ(bytes.size(), header.size());
    ASSERT_EQ(bytes[42], MetadataBlock::seek_table);
    const u64 count = from_big_endian(bytes.substr(43, 3)) / 18;
    EXPECT_EQ(count, length ? 2560u : 320u);  // every 10 s, or every 80
    for (u64 point = 0; point < count; ++point) {
      const u64 frame = point * 50000 / count;
      ASSERT_EQ(bytes.substr(46 + 18 * point, 18),
                big_endian(4096 * frame, 8) + big_endian(100 * frame, 8) + big_endian(4096, 2));
    }
  }
}

TEST(FlacOutput, DoesNotReplaceAFileThatAppearsMeanwhile) {
  OutputFile output(scratch("out.flac"), false, nullptr);
  output.write_at(0, "ours");
  write_scratch("out.flac", "theirs");
  EXPECT_TRUE(mentions(error_of([&] { output.commit(); }), "exists"));
  EXPECT_EQ(read_file(scratch("out.flac")), "theirs");
}

}  // namespace
}  // namespace quern_flac
