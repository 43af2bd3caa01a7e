// Audio for the tests of quern-flac. libFLAC and libsndfile write and read the files.
#pragma once

#include <FLAC/metadata.h>
#include <FLAC/stream_decoder.h>
#include <FLAC/stream_encoder.h>
#include <sndfile.h>

#include <cmath>
#include <random>

#include "flac/error.h"
#include "flac/input/input.h"
#include "support/harness.h"

namespace quern_flac {

using quern::Path;
using quern::read_file;
using quern::test::Arguments;
using quern::test::Finished;
using quern::test::mentions;
using quern::test::Process;
using quern::test::scratch;
using quern::test::write_scratch;

struct Recording {
  Format format;
  std::vector<i32> samples;  // interleaved

  size_t length() const { return samples.size() / format.channels; }
  bool operator==(const Recording&) const = default;
};

inline void PrintTo(const Recording& audio, std::ostream* out) {
  *out << audio.length() << " samples of " << audio.format.bits << " bits in " << audio.format.channels << " channels";
}

// `sample` gets a time and a channel, and gives a number from -1 to 1.
template <class Sample>
Recording record(Format format, size_t length, Sample sample) {
  Recording audio{format, {}};
  const double scale = 1 << (format.bits - 1);
  for (size_t i = 0; i < length * format.channels; ++i)
    audio.samples.push_back(
        i32(std::clamp(std::round(scale * sample(i / format.channels, i % format.channels)), -scale, scale - 1)));
  return audio;
}

// Plucked notes that start at random times, over a little noise.
inline Recording notes(Format format, size_t length, u32 seed = 1) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return double(random()) / 0x1p32; };
  double pitch = 0.05, age = 0;
  return record(format, length, [&](size_t, size_t channel) {
    if (channel == 0 && (++age, uniform() < 1.0 / 2500)) pitch = 0.02 + 0.2 * uniform(), age = 0;
    const double tone = std::sin(pitch * age) + 0.4 * std::sin(2.01 * pitch * age + double(channel));
    return 0.5 * std::exp(-age / 700) * (tone + 0.05 * (uniform() - 0.5)) + 1e-4 * (uniform() - 0.5);
  });
}

// `kind` is libsndfile's, such as SF_FORMAT_AIFF | SF_FORMAT_PCM_24.
inline Path save(const std::string& name, const Recording& audio, int kind = 0,
                 const std::function<void(SNDFILE*)>& prepare = {}) {
  const u32 bits = audio.format.bits;
  SF_INFO info{};
  info.samplerate = int(audio.format.rate);
  info.channels = int(audio.format.channels);
  info.format = kind != 0 ? kind
                          : SF_FORMAT_WAV | (bits == 8    ? SF_FORMAT_PCM_U8
                                             : bits == 16 ? SF_FORMAT_PCM_16
                                                          : SF_FORMAT_PCM_24);
  SNDFILE* file = sf_open(write_scratch(name, "").c_str(), SFM_WRITE, &info);
  if (file == nullptr) throw std::runtime_error(name + ": " + sf_strerror(nullptr));
  if (prepare) prepare(file);
  std::vector<i32> raised = audio.samples;
  for (i32& sample : raised) sample <<= 32 - bits;
  sf_writef_int(file, raised.data(), sf_count_t(audio.length()));
  sf_close(file);
  return scratch(name);
}

// As `flac -8ep`, or as `flac -5`.
inline Path save_flac(const std::string& name, const Recording& audio, bool is_thorough = false,
                      std::vector<FLAC__StreamMetadata*> metadata = {}) {
  FLAC__StreamEncoder* encoder = FLAC__stream_encoder_new();
  FLAC__stream_encoder_set_channels(encoder, audio.format.channels);
  FLAC__stream_encoder_set_bits_per_sample(encoder, audio.format.bits);
  FLAC__stream_encoder_set_sample_rate(encoder, audio.format.rate);
  FLAC__stream_encoder_set_streamable_subset(encoder, 0);
  FLAC__stream_encoder_set_compression_level(encoder, is_thorough ? 8 : 5);
  FLAC__stream_encoder_set_do_exhaustive_model_search(encoder, is_thorough);
  FLAC__stream_encoder_set_do_qlp_coeff_prec_search(encoder, is_thorough);
  FLAC__stream_encoder_set_metadata(encoder, metadata.data(), u32(metadata.size()));
  EXPECT_EQ(FLAC__stream_encoder_init_file(encoder, write_scratch(name, "").c_str(), nullptr, nullptr), 0);
  FLAC__stream_encoder_process_interleaved(encoder, audio.samples.data(), u32(audio.length()));
  FLAC__stream_encoder_delete((FLAC__stream_encoder_finish(encoder), encoder));
  return scratch(name);
}

struct Decoded {
  Recording audio{};
  FLAC__StreamMetadata_StreamInfo info{};
  std::vector<FLAC__StreamMetadata_SeekPoint> points{};
  std::map<u64, std::pair<u64, u32>> frames{};  // by first sample: the offset, and the samples
  std::vector<std::string> tags{}, pictures{};
  u64 frame_bytes = 0;
};

inline void expect_in_subset(const FLAC__Frame& frame) {
  const bool is_slow = frame.header.sample_rate <= 48000;
  EXPECT_LE(frame.header.blocksize, is_slow ? 4608u : 16384u);
  for (const FLAC__Subframe& subframe : std::span(frame.subframes, frame.header.channels)) {
    if (subframe.type == FLAC__SUBFRAME_TYPE_LPC) {
      EXPECT_LE(subframe.data.lpc.order, is_slow ? 12u : 32u);
      EXPECT_LE(subframe.data.lpc.entropy_coding_method.data.partitioned_rice.order, 8u);
    } else if (subframe.type == FLAC__SUBFRAME_TYPE_FIXED) {
      EXPECT_LE(subframe.data.fixed.entropy_coding_method.data.partitioned_rice.order, 8u);
    }
  }
}

// It also checks the MD5, the limits of the subset, and that the header tells the truth about the frames.
inline Decoded decode(const Path& path) {
  const auto on_frame = [](const FLAC__StreamDecoder*, const FLAC__Frame* frame, const i32* const* channels,
                           void* data) {
    Decoded& all = *static_cast<Decoded*>(data);
    expect_in_subset(*frame);
    EXPECT_EQ(frame->header.number.sample_number, all.audio.length());
    all.frames[all.audio.length()] = {all.frame_bytes, frame->header.blocksize};
    for (u32 i = 0; i < frame->header.blocksize; ++i)
      for (u32 channel = 0; channel < frame->header.channels; ++channel)
        all.audio.samples.push_back(channels[channel][i]);
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
  };
  const auto on_block = [](const FLAC__StreamDecoder*, const FLAC__StreamMetadata* block, void* data) {
    Decoded& all = *static_cast<Decoded*>(data);
    const auto& body = block->data;
    if (block->type == FLAC__METADATA_TYPE_STREAMINFO) {
      all.info = body.stream_info;
      all.audio.format = {all.info.sample_rate, all.info.channels, all.info.bits_per_sample};
    } else if (block->type == FLAC__METADATA_TYPE_SEEKTABLE) {
      all.points.assign(body.seek_table.points, body.seek_table.points + body.seek_table.num_points);
    } else if (block->type == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
      for (const auto& tag : std::span(body.vorbis_comment.comments, body.vorbis_comment.num_comments))
        all.tags.emplace_back(tag.entry, tag.entry + tag.length);
    } else if (block->type == FLAC__METADATA_TYPE_PICTURE) {
      all.pictures.push_back(body.picture.mime_type +
                             (' ' + Bytes(body.picture.data, body.picture.data + body.picture.data_length)));
    }
  };
  const auto on_error = [](const FLAC__StreamDecoder*, FLAC__StreamDecoderErrorStatus status, void*) {
    ADD_FAILURE() << FLAC__StreamDecoderErrorStatusString[status];
  };

  Decoded all;
  const std::unique_ptr<FLAC__StreamDecoder, void (*)(FLAC__StreamDecoder*)> decoder(FLAC__stream_decoder_new(),
                                                                                     FLAC__stream_decoder_delete);
  FLAC__stream_decoder_set_md5_checking(decoder.get(), 1);
  FLAC__stream_decoder_set_metadata_respond_all(decoder.get());
  if (FLAC__stream_decoder_init_file(decoder.get(), path.c_str(), on_frame, on_block, on_error, &all) != 0 ||
      FLAC__stream_decoder_process_until_end_of_metadata(decoder.get()) == 0)
    throw std::runtime_error(path.string() + " does not open");
  const auto position = [&] {
    FLAC__uint64 bytes = 0;
    FLAC__stream_decoder_get_decode_position(decoder.get(), &bytes);
    return u64(bytes);
  };
  std::set<u64> frame_sizes;
  for (const u64 start = position();
       position() < file_size(path) && FLAC__stream_decoder_process_single(decoder.get()) != 0;)
    frame_sizes.insert(position() - start - std::exchange(all.frame_bytes, position() - start));
  EXPECT_TRUE(FLAC__stream_decoder_finish(decoder.get())) << "the MD5 is wrong";
  EXPECT_NE(std::count(all.info.md5sum, all.info.md5sum + 16, 0), 16);
  EXPECT_EQ(all.info.total_samples, all.audio.length());
  if (!frame_sizes.empty()) {
    EXPECT_EQ(all.info.min_framesize, *frame_sizes.begin());
    EXPECT_EQ(all.info.max_framesize, *frame_sizes.rbegin());
  }
  for (const auto& [first, frame] : all.frames)
    EXPECT_TRUE(frame.second <= all.info.max_blocksize &&
                (frame.second >= all.info.min_blocksize || first == all.frames.rbegin()->first));
  for (const auto& point : all.points)
    EXPECT_EQ(all.frames.at(point.sample_number), std::pair(u64(point.stream_offset), u32(point.frame_samples)));
  return all;
}

// The message of the Error that `action` throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

inline Bytes riff_chunk(const std::string& name, const Bytes& body) {
  return name + little_endian(body.size(), 4) + body + Bytes(body.size() % 2, 0);
}

inline Bytes with_riff_size(Bytes wav) { return wav.replace(4, 4, little_endian(wav.size() - 8, 4)); }

}  // namespace quern_flac
