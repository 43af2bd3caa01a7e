// quern-flac as its users run it.
#include <fcntl.h>

#include <csignal>
#include <thread>

#include "flac/recordings.h"

namespace quern_flac {
namespace {

using quern::environment;
using quern::test::shared;
using quern::test::operator+;

constexpr Format stereo{44100, 2, 16};

class FlacProgram : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const Finished tried = run({save("probe/empty.wav", {stereo, {}})});
    if (tried.exit_code != 0 && tried.err.find("Searching on") == std::string::npos)
      BACKEND_IS_ABSENT(GetParam(), tried.err);
    ASSERT_EQ(tried.exit_code, 0) << tried.err;
  }

  static Arguments command(const Arguments& arguments) {
    return Arguments{quern::test::built("quern-flac"), "--device", GetParam()} + arguments;
  }
  static Finished run(const Arguments& arguments) { return Process(command(arguments)).wait(); }

  // Encodes them with one command, and expects each back, in no more bytes than libFLAC's hardest search needs.
  static std::vector<Decoded> encode(const std::vector<Recording>& recordings, Arguments arguments = {}) {
    const auto output = [](size_t i) { return scratch(fmt::format("{}.flac", i)); };
    for (size_t i = 0; i < recordings.size(); ++i)
      arguments.push_back(save_flac(fmt::format("{}.in", i), recordings[i], true));
    const Finished done = run(arguments + Arguments{"-f"});
    EXPECT_EQ(done.exit_code, 0) << done.err;
    std::vector<Decoded> all;
    for (size_t i = 0; i < recordings.size(); ++i) {
      SCOPED_TRACE(fmt::format("recording {}", i));
      EXPECT_EQ(all.emplace_back(decode(output(i))).audio, recordings[i]);
      EXPECT_FALSE(all[i].points.empty());
      const size_t numbering = arguments[0] == "--best" ? 2 * all[i].frames.size() : 0;  // by sample, not by frame
      EXPECT_LE(all[i].frame_bytes, decode(output(i).replace_extension(".in")).frame_bytes + numbering);
    }
    return all;
  }

  static std::vector<Recording> hard_cases(Format format, size_t length) {
    std::mt19937 random(format.bits);
    const auto noise = [&](size_t, size_t) { return double(random()) / 0x1p31 - 1; };
    Recording wasteful = notes(format, length);
    for (i32& sample : wasteful.samples) sample &= ~7;
    return {notes(format, length),
            wasteful,
            record(format, length, [](size_t, size_t) { return 0.0; }),
            record(format, length, noise),
            record(format, 1, noise),
            record(format, length, [](size_t i, size_t channel) { return (i / 3 + channel) % 2 == 0 ? 1.0 : -1.0; }),
            record(format, length, [](size_t i, size_t) { return std::sin(0.1425 * double(i)); }),
            record(format, length, [](size_t i, size_t) { return i % 1500 == 700 ? -1.0 : 0.0; })};
  }

  static std::set<std::string> files_in(const Path& folder) {
    std::set<std::string> names;
    for (const Path& path : std::filesystem::directory_iterator(folder)) names.insert(path.filename());
    return names;
  }
};

INSTANTIATE_TEST_SUITE_P(On, FlacProgram, testing::Values("opencl", "cuda"), [](const auto& one) { return one.param; });

TEST_P(FlacProgram, BeatsLibFlacOnHardCases) {
  encode(hard_cases(stereo, 9000));
  encode(hard_cases({8000, 1, 8}, 5000));
  encode(hard_cases({48000, 2, 24}, 5000));
}

TEST_P(FlacProgram, BeatsLibFlacAtHighRates) {
  encode(hard_cases({96000, 2, 24}, 5000));
  encode(hard_cases({96000, 2, 16}, 5000));
  encode({notes({192000, 2, 24}, 40000)}, {"--best"});
}

// A smooth signal makes the coefficients large, so that after a jump the residuals need up to 32 bits.
TEST_P(FlacProgram, BeatsLibFlacWhereResidualsAreHuge) {
  encode({record({44100, 1, 24}, 8192, [](size_t i, size_t) {
    double sum = 0;
    for (int tone = 1; tone <= 6; ++tone) sum += std::sin(0.1 * tone * double(i) + tone * tone) / 12;
    return i % 4096 < 4090 ? sum : i % 2 == 0 ? 1.0 : -1.0;
  })});
}

TEST_P(FlacProgram, TakesAnyShape) {
  std::mt19937 random(9);
  std::vector<Recording> recordings;
  for (const size_t length :
       std::vector<size_t>{2, 3, 5, 13, 16, 17, 33, 192, 255, 257, 576, 1000, 4095, 4097, 4111, 4609})
    recordings.push_back(notes({1 + u32(random() % 48000), 1 + u32(recordings.size() % 8), 8 + 4 * u32(random() % 5)},
                               length, u32(random())));
  encode(recordings);
  encode(recordings, {"--best"});
}

TEST_P(FlacProgram, BestSplitsBlocksAndIsSmaller) {
  const Recording audio = notes(stereo, 30000);
  const u64 plain = encode({audio})[0].frame_bytes;
  const Decoded best = encode({audio}, {"--best"})[0];
  EXPECT_LT(best.frame_bytes, plain * 99 / 100);
  std::set<u32> sizes;
  for (const auto& [first, frame] : best.frames) sizes.insert(frame.second);
  EXPECT_GE(sizes.size(), 4u);
  encode(hard_cases(stereo, 5000), {"--best"});
}

// More batches than are in flight. Silence is quick to search, and the steps in it show a batch that is out of place.
TEST_P(FlacProgram, StreamsFromAPipe) {
  const size_t length = GetParam() == "cuda" ? 20'000'003 : 1'500'003;
  Recording audio{{8000, 1, 16}, std::vector<i32>(length)};
  for (size_t i = 0; i < length; ++i) audio.samples[i] = i32(i / 100'000);
  const Path wav = write_scratch("in.wav", read_file(save("in.wav", audio)).replace(40, 4, Bytes(4, '\xff')));
  const Finished done =
      Process(Arguments{"sh", "-c", R"(cat "$0" | "$@")", wav} + command({"-", "-o", scratch("out.flac")})).wait();
  EXPECT_EQ(done.exit_code, 0) << done.err;
  EXPECT_TRUE(mentions(done.err, "ratio 0.0"));
  const Decoded decoded = decode(scratch("out.flac"));
  EXPECT_EQ(decoded.audio, audio);
  EXPECT_EQ(decoded.points.size(), length / 80000 + 1);
}

TEST_P(FlacProgram, CarriesTagsAndPicturesOver) {
  const Arguments tags = {"ARTIST=Ann", "ARTIST=Müller", "lyrics=one\ntwo"};
  FLAC__StreamMetadata* comment = FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT);
  for (std::string tag : tags)
    FLAC__metadata_object_vorbiscomment_append_comment(comment, {u32(tag.size()), reinterpret_cast<u8*>(tag.data())},
                                                       1);
  FLAC__StreamMetadata* picture = FLAC__metadata_object_new(FLAC__METADATA_TYPE_PICTURE);
  std::string type = "image/png", pixels = "pixels";
  FLAC__metadata_object_picture_set_mime_type(picture, type.data(), 1);
  FLAC__metadata_object_picture_set_data(picture, reinterpret_cast<u8*>(pixels.data()), 6, 1);
  const Path input = save_flac("in.flac", notes(stereo, 100), false, {comment, picture});
  for (FLAC__StreamMetadata* block : {comment, picture}) FLAC__metadata_object_delete(block);
  permissions(input, std::filesystem::perms(0600));

  const Finished done = run({input, "-s", "-o", scratch("out.flac")});
  EXPECT_EQ(done.err, "");
  const Decoded decoded = decode(scratch("out.flac"));
  EXPECT_EQ(decoded.tags, tags);
  EXPECT_EQ(decoded.pictures, Arguments{"image/png pixels"});
  EXPECT_EQ(status(scratch("out.flac")).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(last_write_time(scratch("out.flac")), last_write_time(input));
}

TEST_P(FlacProgram, TouchesNoInputAndWithoutForceNoOtherFile) {
  const Path wav = save("d/a.wav", notes(stereo, 100)), old = write_scratch("d/a.flac", "old");
  const Bytes before = read_file(wav);
  create_symlink(wav, scratch("d/link.flac"));
  const auto refusal = [](const Arguments& arguments) {
    const Finished done = run(arguments);
    EXPECT_EQ(done.exit_code, 1);
    return done.err;
  };
  EXPECT_TRUE(mentions(refusal({wav}), "a.flac exists; use -f"));
  EXPECT_TRUE(mentions(refusal({"-f", wav, old}), "is an input"));
  EXPECT_TRUE(mentions(refusal({"-f", wav, "-o", wav}), "is an input"));
  EXPECT_TRUE(mentions(refusal({"-f", wav, "-o", scratch("d/link.flac")}), "is an input"));
  EXPECT_TRUE(mentions(refusal({"-f", wav, "-o", scratch("d")}), "not a regular file"));
  EXPECT_TRUE(mentions(refusal({wav, "-o", scratch("none/a.flac")}), "No such file"));
  EXPECT_EQ(read_file(old), "old");
  EXPECT_TRUE(mentions(refusal({"-f", wav, save("d/a.aiff", notes(stereo, 50))}), "a.aiff: "));
  EXPECT_EQ(decode(old).audio, notes(stereo, 100));
  EXPECT_EQ(read_file(wav), before);
  EXPECT_EQ(files_in(scratch("d")), (std::set<std::string>{"a.aiff", "a.flac", "a.wav", "link.flac"}));
}

TEST_P(FlacProgram, NamesBadInputsAndGoesOn) {
  const Recording audio = notes(stereo, 3000);
  const Path cut = write_scratch("d/cut\x1b.wav", read_file(save("whole", audio)).substr(0, 5000));
  const Path wrong = write_scratch("d/wrong.in", read_file(save_flac("whole", audio)).replace(30, 2, "xx"));
  const Finished done = run({cut, wrong, scratch("d/absent.wav"), save("d/good.wav", audio)});
  EXPECT_EQ(done.exit_code, 1);
  for (const char* part : {"cut\\x1b.wav: it is cut off", "wrong.in: it is damaged", "absent.wav: cannot open"})
    EXPECT_TRUE(mentions(done.err, part));
  EXPECT_EQ(files_in(scratch("d")), (std::set<std::string>{"cut\x1b.wav", "wrong.in", "good.wav", "good.flac"}));
}

TEST_P(FlacProgram, LeavesNothingWhenItCannotWrite) {
  // A limit that the drivers' own files stay under, and tags that go beyond it.
  const Bytes tags = riff_chunk("LIST", "INFO" + riff_chunk("ICMT", Bytes(9 << 20, 'x')));
  const Path wav = write_scratch("d/a.wav", with_riff_size(read_file(save("a", notes(stereo, 100))) + tags));
  const Path old = write_scratch("d/a.flac", "old");
  const Finished done = Process(Arguments{"prlimit", "--fsize=8000000"} + command({"-f", wav})).wait();
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_TRUE(mentions(done.err, "a.flac: File too large"));
  EXPECT_EQ(read_file(old), "old");
  EXPECT_EQ(files_in(scratch("d")), (std::set<std::string>{"a.wav", "a.flac"}));
}

TEST_P(FlacProgram, LeavesNothingWhenItIsKilled) {
  const Path old = write_scratch("d/a.flac", "old"), pipe = scratch("pipe");
  mkfifo(pipe.c_str(), 0600);
  Process process(command({pipe, "-fo", old, "--sample-rate=8000", "--channels=2", "--bps=8", "--sign=signed"}));
  quern::File writer(pipe, O_WRONLY);
  writer.write(Bytes(GetParam() == "cuda" ? 25 << 20 : 4 << 20, 1));  // which returns once some frames are written
  process.signal(SIGKILL);
  EXPECT_EQ(process.wait().exit_code, -SIGKILL);
  EXPECT_EQ(read_file(old), "old");
  EXPECT_EQ(files_in(scratch("d")), std::set<std::string>{"a.flac"});
}

TEST_P(FlacProgram, WritesWhatFfmpegDecodes) {
  if (!quern::test::is_installed("ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  const std::vector<Recording> recordings = hard_cases(stereo, 5000);
  for (const Arguments& mode : {Arguments{}, Arguments{"--best"}}) {
    encode(recordings, mode);
    for (size_t i = 0; i < recordings.size(); ++i) {
      Bytes expected;
      for (const i32 sample : recordings[i].samples) expected += little_endian(u64(sample), 2);
      const Finished done =
          Process({"ffmpeg", "-v", "warning", "-i", scratch(fmt::format("{}.flac", i)), "-f", "s16le", "-"}).wait();
      EXPECT_EQ(done.err, "");
      EXPECT_TRUE(done.out == expected) << i;
    }
  }
}

TEST_P(FlacProgram, BeatsTheBestKnownSizesOfRealMusic) {
  NEEDS_SHARED_DATA();
  const Path music = shared("data/audio/loops-cc0.flac"), output = scratch("out.flac");
  ASSERT_EQ(run({music, "-o", output}).exit_code, 0);
  EXPECT_LT(decode(output).frame_bytes, 3'698'752u);  // flac 1.5 -8ep
  ASSERT_EQ(run({music, "--best", "-fo", output}).exit_code, 0);
  const Decoded best = decode(output);
  EXPECT_LT(best.frame_bytes, 3'675'575u);  // flaccid's best split into nine sizes
  EXPECT_EQ(best.audio, decode(music).audio);
}

TEST(FlacOptions, MistakesAreNamed) {
  const std::vector<std::pair<Arguments, std::string>> mistakes = {
      {{}, "name a file"},
      {{"-"}, "needs -o"},
      {{"a", "b", "-o", "c"}, "several inputs"},
      {{"a", "-o", "-"}, "must be a file"},
      {{"a", "-o"}, "-o needs a value"},
      {{"a", "--fast"}, "no option --fast"},
      {{"a", "-8f"}, "no option -8"},
      {{"a", "--channels=9"}, "from 1 to 8"},
      {{"a", "--bps=16"}, "need --sample-rate"},
      {{save("a.wav", notes(stereo, 9)), "--device", "abacus"}, "abacus"}};
  for (const auto& [arguments, part] : mistakes) {
    const Finished done = Process(Arguments{quern::test::built("quern-flac")} + arguments).wait();
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_TRUE(mentions(done.err, part));
  }
}

TEST(FlacOptions, AreAllInTheManPage) {
  if (!quern::test::is_installed("groff")) GTEST_SKIP() << "groff is not installed";
  const Finished page = Process({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "flac/quern-flac.1"}).wait();
  EXPECT_EQ(page.err, "");
  const std::string help = Process({quern::test::built("quern-flac"), "--help"}).wait().out;
  ASSERT_TRUE(mentions(help, "--best"));
  for (size_t at = 0; (at = help.find(" --", at + 1)) != std::string::npos;)
    EXPECT_TRUE(mentions(page.out, help.substr(at + 1, help.find_first_of(" ,\n", at + 1) - at - 1)));
}

}  // namespace
}  // namespace quern_flac
