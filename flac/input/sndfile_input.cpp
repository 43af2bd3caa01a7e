// Every format but FLAC. libsndfile parses the header, and decodes whatever is not plain PCM.
#include <algorithm>
#include <array>
#include <bit>

#include "flac/error.h"
#include "flac/input/extent.h"
#include "flac/input/pcm.h"
#include "flac/input/tags.h"

namespace quern_flac {
namespace {

// Of the integers that an encoding decodes to.
u32 bits_of(int encoding) {
  switch (encoding) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_DPCM_8: return 8;
    case SF_FORMAT_DWVW_12: return 12;
    case SF_FORMAT_ALAC_20: return 20;
    case SF_FORMAT_PCM_24:
    case SF_FORMAT_DWVW_24:
    case SF_FORMAT_ALAC_24: return 24;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_ALAC_32: return 32;
    case SF_FORMAT_FLOAT:
    case SF_FORMAT_DOUBLE:
      fail(
          "its samples are floating-point numbers, and FLAC holds only integers; rounding them would lose information");
    default:
      if (encoding >= SF_FORMAT_VORBIS && (encoding < SF_FORMAT_ALAC_16 || encoding > SF_FORMAT_ALAC_32))
        fail("it is lossy audio, which decodes to floating-point numbers, and FLAC holds only integers");
      return 16;
  }
}

// Its bit in a WAV file's channel mask, or 0.
u32 speaker_bit(int speaker) {
  constexpr int speakers[] = {SF_CHANNEL_MAP_LEFT,
                              SF_CHANNEL_MAP_RIGHT,
                              SF_CHANNEL_MAP_CENTER,
                              SF_CHANNEL_MAP_LFE,
                              SF_CHANNEL_MAP_REAR_LEFT,
                              SF_CHANNEL_MAP_REAR_RIGHT,
                              SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                              SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                              SF_CHANNEL_MAP_REAR_CENTER,
                              SF_CHANNEL_MAP_SIDE_LEFT,
                              SF_CHANNEL_MAP_SIDE_RIGHT};
  if (speaker >= SF_CHANNEL_MAP_FRONT_LEFT && speaker <= SF_CHANNEL_MAP_FRONT_CENTER)
    return 1u << (speaker - SF_CHANNEL_MAP_FRONT_LEFT);
  const auto* found = std::ranges::find(speakers, speaker);
  return found == std::end(speakers) ? 0 : 1u << (found - speakers);
}

class SndfileInput final : public Input {
 public:
  SndfileInput(Source& source, const InputOptions& options) : source_(source) {
    open();
    const SF_INFO& info = file_->info();
    const u32 stored_bits = bits_of(file_->encoding());
    const std::vector<Bytes> formats = file_->chunks("fmt ");
    const bool is_extensible = !formats.empty() && formats[0].size() >= 24 && formats[0].starts_with("\xfe\xff");
    u32 bits = is_extensible && is_pcm() ? u32(from_little_endian(formats[0].substr(18, 2))) : 0;
    if (bits == 0 || bits > stored_bits) bits = stored_bits;
    set_format({u32(info.samplerate), u32(info.channels), bits}, options);
    read_tags();
    const auto mask = is_extensible ? u32(from_little_endian(formats[0].substr(20, 4))) : read_channel_map();
    if (mask && !add_channel_mask(metadata, format.channels, *mask))
      warnings.emplace_back("its speakers are outside FLAC's streamable subset, so only a tag names them");
    if (is_pcm())
      start_pcm(stored_bits, bits, options.reads_to_end);
    else
      start_decoding();
  }

  size_t read(std::span<i32> samples) override {
    const size_t channels = format.channels, count = pcm_ ? pcm_->read(samples) : decode(samples);
    if (pcm_ && count < samples.size() / channels)
      if (std::string warning = check_tail(*file_, source_); !warning.empty()) warnings.push_back(std::move(warning));
    if (places_.empty()) return count;
    for (i32* sample = samples.data(); sample != samples.data() + count * channels; sample += channels) {
      std::array<i32, 8> copy{};
      std::copy_n(sample, channels, copy.begin());
      for (size_t channel = 0; channel < channels; ++channel) sample[places_[channel]] = copy[channel];
    }
    return count;
  }

 private:
  bool is_pcm() const { return has_plain_extent(*file_) && file_->encoding() <= SF_FORMAT_PCM_U8; }

  void open() {
    file_.emplace(source_, source_.is_file() ? source_.size() : SoundFile::endless);
    if (file_->handle() == nullptr && sf_error(nullptr) == SF_ERR_UNRECOGNISED_FORMAT)
      fail("it is not audio of a known format; for samples without a header, see quern-flac --help");
    if (!source_.is_file() && (file_->handle() == nullptr || !is_pcm())) {  // decoders need to know the size
      if (file_->handle() != nullptr) bits_of(file_->encoding());
      file_.reset();
      source_.spool();
      return open();
    }
    if (file_->handle() == nullptr) fail("it is damaged, cut off or not supported: {}", sf_strerror(nullptr));
  }

  void read_tags() {
    for (const char* name : {"id3 ", "ID3 "})
      for (const Bytes& tag : file_->chunks(name)) add_id3(metadata, tag);
    for (const Bytes& list : file_->chunks("LIST")) add_riff_list(metadata, list);
    constexpr std::pair<int, const char*> names[] = {{SF_STR_TITLE, "TITLE"},     {SF_STR_ARTIST, "ARTIST"},
                                                     {SF_STR_ALBUM, "ALBUM"},     {SF_STR_DATE, "DATE"},
                                                     {SF_STR_GENRE, "GENRE"},     {SF_STR_TRACKNUMBER, "TRACKNUMBER"},
                                                     {SF_STR_COMMENT, "COMMENT"}, {SF_STR_COPYRIGHT, "COPYRIGHT"},
                                                     {SF_STR_LICENSE, "LICENSE"}, {SF_STR_SOFTWARE, "ENCODER"}};
    for (const auto& [id, name] : names)
      if (const char* value = sf_get_string(file_->handle(), id)) add_tag(metadata, name, value);
  }

  // AIFF and CAF allow any order of speakers, and FLAC only that of the mask.
  std::optional<u32> read_channel_map() {
    std::vector<int> map(format.channels);
    if (sf_command(file_->handle(), SFC_GET_CHANNEL_MAP_INFO, map.data(), int(map.size() * sizeof(int))) == 0)
      return std::nullopt;
    u32 mask = 0;
    for (const int speaker : map) mask |= speaker_bit(speaker);
    if (std::popcount(mask) != std::ssize(map)) return std::nullopt;
    for (const int speaker : map) places_.push_back(u32(std::popcount(mask & (speaker_bit(speaker) - 1))));
    if (std::ranges::is_sorted(places_)) places_.clear();
    return mask;
  }

  void start_pcm(u32 stored_bits, u32 bits, bool reads_to_end) {
    const bool is_swapped = sf_command(file_->handle(), SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) != 0;
    const PcmLayout layout{.channels = format.channels,
                           .bytes = stored_bits / 8,
                           .bits = bits,
                           .is_unsigned = file_->encoding() == SF_FORMAT_PCM_U8,
                           .is_big_endian = is_swapped == (std::endian::native == std::endian::little),
                           .may_be_padded = true};
    const std::optional<u64> bytes = reads_to_end ? std::nullopt : announced_bytes(*file_, source_);
    if (!bytes && !reads_to_end && source_.is_file())
      warnings.emplace_back("its header gives no length, so it is read to its end");
    if (source_.skip(file_->audio_offset()) != file_->audio_offset()) fail("it is cut off in its header");
    length = pcm_.emplace(source_, layout, bytes).length();
  }

  void start_decoding() {
    length = u64(file_->info().frames);
    if (file_->container() == SF_FORMAT_SVX && format.channels > 1)
      fail("libsndfile would mix up the channels of 8SVX");
    if (!has_plain_extent(*file_)) return require_announced_length(*file_, source_);
    const u64 have = *length * format.channels;  // A-law and mu-law have a byte a sample
    const u64 all = source_.size() - file_->audio_offset();
    const u64 announced = announced_bytes(*file_, source_).value_or(all - all % format.channels);
    if (have < announced) fail_as_cut_off(have, announced, "bytes of audio");
  }

  size_t decode(std::span<i32> samples) {
    const size_t wanted = std::min<u64>(samples.size() / format.channels, *length - decoded_);
    const size_t count = size_t(sf_readf_int(file_->handle(), samples.data(), sf_count_t(wanted)));
    decoded_ += count;
    file_->check();
    if (sf_error(file_->handle()) != 0) fail("it is damaged: {}", sf_strerror(file_->handle()));
    if (count < wanted) fail_as_cut_off(decoded_, *length, "samples");
    for (i32& sample : samples.first(count * format.channels)) sample >>= 32 - format.bits;
    return count;
  }

  Source& source_;
  std::optional<SoundFile> file_;
  std::optional<PcmReader> pcm_;
  std::vector<u32> places_;  // of the channels, if they must move
  u64 decoded_ = 0;
};

}  // namespace

std::unique_ptr<Input> open_with_sndfile(Source& source, const InputOptions& options) {
  return std::make_unique<SndfileInput>(source, options);
}

}  // namespace quern_flac
