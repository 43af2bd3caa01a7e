#include <thread>

#include "flac/recordings.h"

namespace quern_flac {
namespace {

constexpr Format cd{44100, 2, 16};

struct Read {
  Recording audio;
  Metadata metadata;
  std::vector<std::string> warnings;
};

Read read_path(const std::string& path, const InputOptions& options) {
  Source source(path);
  const std::unique_ptr<Input> input = open_input(source, options);
  Recording audio{input->format, {}};
  std::vector<i32> some(size_t(777) * audio.format.channels);
  for (size_t count = 777; count == 777;) {
    count = input->read(some);
    audio.samples.insert(audio.samples.end(), some.data(), some.data() + count * audio.format.channels);
  }
  EXPECT_EQ(input->length.value_or(audio.length()), audio.length());
  return {audio, input->metadata, input->warnings};
}

// Each test reads its bytes from a file, and from a pipe.
class FlacInput : public testing::TestWithParam<bool> {
 protected:
  static Read read(const Bytes& bytes, const InputOptions& options = {}) {
    const Path file = write_scratch("input", bytes);
    if (!GetParam()) return read_path(file, options);
    const Path pipe = scratch("pipe");
    mkfifo(pipe.c_str(), 0600);
    const Process writer({"sh", "-c", R"(exec cat "$0" >"$1")", file, pipe});
    return read_path(pipe, options);
  }

  static std::string refusal(const Bytes& bytes) {
    return error_of([&] { read(bytes); });
  }
};

INSTANTIATE_TEST_SUITE_P(From, FlacInput, testing::Bool(), [](const auto& one) { return one.param ? "pipe" : "file"; });

TEST_P(FlacInput, ReadsEachFormatWholeAndRefusesItCutOff) {
  const std::vector<std::pair<int, u32>> kinds = {
      {SF_FORMAT_WAV | SF_FORMAT_PCM_U8, 8},    {SF_FORMAT_WAV | SF_FORMAT_PCM_16, 16},
      {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, 24}, {SF_FORMAT_WAV | SF_FORMAT_PCM_24 | int(SF_ENDIAN_BIG), 24},
      {SF_FORMAT_RF64 | SF_FORMAT_PCM_16, 16},  {SF_FORMAT_W64 | SF_FORMAT_PCM_24, 24},
      {SF_FORMAT_AIFF | SF_FORMAT_PCM_S8, 8},   {SF_FORMAT_AIFF | SF_FORMAT_PCM_16 | int(SF_ENDIAN_LITTLE), 16},
      {SF_FORMAT_AIFF | SF_FORMAT_PCM_24, 24},  {SF_FORMAT_AU | SF_FORMAT_PCM_16, 16},
      {SF_FORMAT_CAF | SF_FORMAT_PCM_24, 24},   {SF_FORMAT_CAF | SF_FORMAT_ALAC_16, 16},
      {SF_FORMAT_NIST | SF_FORMAT_PCM_16, 16},  {SF_FORMAT_AVR | SF_FORMAT_PCM_16, 16},
      {SF_FORMAT_VOC | SF_FORMAT_PCM_16, 16},   {SF_FORMAT_MAT4 | SF_FORMAT_PCM_16, 16},
      {SF_FORMAT_MAT5 | SF_FORMAT_PCM_16, 16},  {SF_FORMAT_MPC2K | SF_FORMAT_PCM_16, 16},
      {SF_FORMAT_SVX | SF_FORMAT_PCM_16, 16},   {SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 24}};
  for (const auto& [kind, bits] : kinds) {
    SCOPED_TRACE(fmt::format("libsndfile's format {:#x}", kind));
    const Recording audio = notes({44100, (kind & SF_FORMAT_TYPEMASK) == SF_FORMAT_SVX ? 1u : 2u, bits}, 9001);
    const Bytes bytes = read_file(save("audio", audio, kind));
    EXPECT_EQ(read(bytes).audio, audio);
    EXPECT_TRUE(mentions(refusal(bytes.substr(0, bytes.size() - 1200)), "cut off"));
  }
}

TEST_P(FlacInput, TakesOddSizesWithAndWithoutTheirPadding) {
  for (const u32 bits : {8u, 24u}) {
    const Recording audio = notes({8000, 1, bits}, 1001);
    const Bytes padded = read_file(save("audio", audio));
    EXPECT_EQ(read(padded).audio, audio);
    EXPECT_EQ(read(with_riff_size(padded.substr(0, padded.size() - 1))).audio, audio);
  }
}

TEST_P(FlacInput, ReadsToTheEndWhereTheWriterDidNotKnowTheLength) {
  const Recording audio = notes(cd, 3000);
  Bytes wav = read_file(save("audio", audio));
  for (const u64 size : {0u, 0x7ffff000u, 0x7fffffffu, 0x80000000u, 0xffffffffu}) {
    wav.replace(4, 4, little_endian(std::min<u64>(size + 36, 0xffffffff), 4)).replace(40, 4, little_endian(size, 4));
    EXPECT_EQ(read(wav).audio, audio) << size;
    EXPECT_TRUE(mentions(refusal(wav + "ab"), "in the middle of a sample"));
  }
}

TEST_P(FlacInput, NeverDropsAudioThatTheHeaderLeavesOut) {
  const Recording audio = notes(cd, 3000);
  const Bytes wav = read_file(save("audio", audio)).replace(40, 4, little_endian(4000, 4));
  EXPECT_TRUE(mentions(refusal(wav), "8000 bytes follow"));
  EXPECT_EQ(read(wav, {.reads_to_end = true}).audio, audio);
}

TEST_P(FlacInput, SaysWhatFlacCannotHold) {
  const Recording audio = notes(cd, 100);
  EXPECT_TRUE(mentions(refusal(read_file(save("a", audio, SF_FORMAT_WAV | SF_FORMAT_FLOAT))), "floating-point"));
  EXPECT_TRUE(mentions(refusal(read_file(save("a", audio, SF_FORMAT_OGG | SF_FORMAT_VORBIS))), "lossy"));
  EXPECT_TRUE(mentions(refusal(read_file(save("a", audio, SF_FORMAT_WAV | SF_FORMAT_PCM_32))), "32 bits"));
  EXPECT_TRUE(mentions(refusal(read_file(save("a", notes({8000, 9, 16}, 9)))), "9 channels"));
  EXPECT_TRUE(mentions(refusal(""), "empty"));
  EXPECT_TRUE(mentions(refusal(Bytes(999, 'x')), "not audio"));

  const Bytes capture = read_file(save("a", notes({40000000, 1, 8}, 100)));
  EXPECT_TRUE(mentions(refusal(capture), "--sample-rate"));
  const Read renamed = read(capture, {.rate = 40000});
  EXPECT_EQ(renamed.audio, notes({40000, 1, 8}, 100));
  EXPECT_EQ(renamed.metadata.tags, Arguments{"ORIGINAL_SAMPLE_RATE=40000000"});
}

TEST_P(FlacInput, KeepsTheDepthAndTheMaskOfAnExtensibleWav) {
  const Recording audio = notes({96000, 4, 20}, 500);
  Bytes wav = read_file(save("audio", audio, SF_FORMAT_WAVEX | SF_FORMAT_PCM_24));
  const Read got = read(wav.replace(38, 6, little_endian(20, 2) + little_endian(0x107, 4)));
  EXPECT_EQ(got.audio, audio);
  EXPECT_EQ(got.metadata.tags, Arguments{"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x0107"});
  EXPECT_TRUE(mentions(refusal(wav.replace(38, 2, little_endian(16, 2))), "more than the 16 bits"));
}

TEST_P(FlacInput, PutsChannelsInTheOrderOfTheirMask) {
  const Recording centre_first{{48000, 3, 16}, {3, 1, 2, 6, 4, 5}};
  const Read got = read(read_file(save("audio", centre_first, SF_FORMAT_CAF | SF_FORMAT_PCM_16, [](SNDFILE* file) {
    int map[] = {SF_CHANNEL_MAP_CENTER, SF_CHANNEL_MAP_LEFT, SF_CHANNEL_MAP_RIGHT};
    EXPECT_TRUE(sf_command(file, SFC_SET_CHANNEL_MAP_INFO, map, sizeof map));
  })));
  EXPECT_EQ(got.audio.samples, (std::vector{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(got.metadata.tags, Arguments{"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x0007"});
}

TEST_P(FlacInput, TakesTagsAndPicturesFromInfoAndId3) {
  using namespace std::string_literals;
  const auto frame = [](const Bytes& name, const Bytes& body) {
    return name + big_endian(body.size(), 4) + "\0\0"s + body;
  };
  const Bytes frames = frame("TIT2", "\1\xff\xfe\x3b\x04\0\0"s) + frame("APIC", "\0image/png\0\3lid\0PIXELS"s);
  const Bytes id3 = "ID3\3\0\0"s + big_endian(frames.size(), 4) + frames;
  const Bytes info = "INFO" + riff_chunk("INAM", "?\0"s) + riff_chunk("IART", "M\xfcller\x92s\0"s) +
                     riff_chunk("IPRD", "Mühle\0"s) + riff_chunk("IPRT", "7\0"s);
  const Recording audio = notes(cd, 500);
  const Read got =
      read(with_riff_size(read_file(save("audio", audio)) + riff_chunk("LIST", info) + riff_chunk("id3 ", id3)));
  EXPECT_EQ(got.audio, audio);
  EXPECT_EQ(got.metadata.tags, (Arguments{"TITLE=л", "ARTIST=Müller’s", "ALBUM=Mühle", "TRACKNUMBER=7"}));
  ASSERT_EQ(got.metadata.blocks.size(), 1u);
  EXPECT_EQ(got.metadata.blocks[0].body, "\0\0\0\3\0\0\0\11image/png\0\0\0\3lid"s + Bytes(16, 0) + "\0\0\0\6PIXELS"s);
  EXPECT_TRUE(got.warnings.empty());

  const Read wrapped = read(id3 + read_file(save_flac("flac", audio)) + "TAG" + Bytes(125, ' '));
  EXPECT_EQ(wrapped.audio, audio);
  EXPECT_EQ(wrapped.metadata.tags, Arguments{"TITLE=л"});
}

TEST_P(FlacInput, WidensADepthThatTheSubsetLacks) {
  Recording audio = notes({44100, 2, 15}, 5000);
  const Bytes flac = read_file(save_flac("flac", audio));
  audio.format.bits = 16;
  for (i32& sample : audio.samples) sample *= 2;
  EXPECT_EQ(read(flac).audio, audio);
  EXPECT_TRUE(mentions(refusal(Bytes(flac).replace(30, 2, "xx")), "MD5"));
}

TEST_P(FlacInput, RefusesDamagedFlac) {
  const Path path = save_flac("flac", notes(cd, 20000));
  const Bytes flac = read_file(path);
  const Decoded decoded = decode(path);
  const auto frame = [&](u64 index) {
    return flac.size() - decoded.frame_bytes + decoded.frames.at(4096 * index).first;
  };
  EXPECT_TRUE(mentions(refusal(Bytes(flac).replace(frame(2) + 99, 3, "abc")), "at sample 8192"));
  EXPECT_TRUE(mentions(refusal(flac.substr(0, frame(3))), "12288 of the 20000 samples"));
  EXPECT_TRUE(mentions(refusal(flac.substr(0, frame(1)) + flac.substr(frame(2))), "it is "));
  EXPECT_TRUE(mentions(refusal(flac.substr(0, 50)), "cut off"));
  EXPECT_TRUE(mentions(refusal(flac + flac), "follow"));
  const Bytes unknown_length = Bytes(flac).replace(22, 20, Bytes(20, 0));
  EXPECT_EQ(read(unknown_length).audio, decoded.audio);
  EXPECT_TRUE(mentions(refusal(unknown_length.substr(0, frame(3) + 99)), "cut off"));
}

TEST_P(FlacInput, ReadsSamplesWithoutAHeader) {
  const PcmLayout layout{.channels = 1, .bytes = 2, .bits = 16, .is_unsigned = true, .is_big_endian = true};
  EXPECT_EQ(read("\x80\x01\x7f\xff\xff\xff", {.raw = layout, .rate = 9}).audio,
            (Recording{{9, 1, 16}, {1, -1, 32767}}));
}

}  // namespace
}  // namespace quern_flac
