#include "flac/input/sound_file.h"

#include <algorithm>

#include "flac/error.h"
#include "flac/input/tags.h"

namespace quern_flac {
namespace {

// libsndfile has one iterator for a file, and each use must run it to its end.
template <class Visit>
void visit_chunks(SNDFILE* file, std::string_view name, Visit visit) {
  SF_CHUNK_INFO info{};
  info.id_size = unsigned(name.copy(info.id, 4));
  for (SF_CHUNK_ITERATOR* at = sf_get_chunk_iterator(file, &info); at != nullptr; at = sf_next_chunk_iterator(at))
    if (SF_CHUNK_INFO found{}; sf_get_chunk_size(at, &found) == 0) visit(at, found);
}

}  // namespace

SoundFile::SoundFile(Source& source, u64 size) : source_(source), size_(size) {
  static SF_VIRTUAL_IO calls = {
      [](void* self) { return sf_count_t(static_cast<SoundFile*>(self)->size_); },
      [](sf_count_t offset, int whence, void* data) {
        SoundFile& self = *static_cast<SoundFile*>(data);
        const u64 target = u64(offset) + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position_ : self.size_);
        return sf_count_t(target) < 0 ? -1 : sf_count_t(self.position_ = target);
      },
      [](void* to, sf_count_t count, void* data) {
        SoundFile& self = *static_cast<SoundFile*>(data);
        try {
          const Bytes bytes = self.source_.peek(self.position_, size_t(count));
          // Some parsers read until their position reaches the size.
          self.position_ =
              bytes.empty() && count != 0 ? std::max(self.position_, self.size_) : self.position_ + bytes.size();
          return sf_count_t(bytes.copy(static_cast<char*>(to), bytes.size()));
        } catch (...) {
          self.failure_ = std::current_exception();
          self.position_ = self.size_;
          return sf_count_t(0);
        }
      },
      nullptr, [](void* self) { return sf_count_t(static_cast<SoundFile*>(self)->position_); }};
  handle_.reset(sf_open_virtual(&calls, SFM_READ, &info_, this));
  check();
  if (handle_ && info_.seekable != 0) sf_seek(handle(), 0, SEEK_SET);
  audio_offset_ = position_;
}

std::vector<Bytes> SoundFile::chunks(std::string_view name) const {
  std::vector<Bytes> bodies;
  u64 total = 0;
  visit_chunks(handle(), name, [&](SF_CHUNK_ITERATOR* at, SF_CHUNK_INFO info) {
    if ((total += info.datalen) > max_chunk_bytes) fail("its tags and pictures have more than 32 MiB, or are damaged");
    info.data = bodies.emplace_back(info.datalen, '\0').data();
    if (info.datalen != 0) sf_get_chunk_data(at, &info);
  });
  check();
  return bodies;
}

u64 SoundFile::chunk_size(std::string_view name) const {
  std::vector<u64> sizes;
  visit_chunks(handle(), name, [&](SF_CHUNK_ITERATOR*, const SF_CHUNK_INFO& info) { sizes.push_back(info.datalen); });
  return sizes.empty() ? 0 : sizes[0];
}

void SoundFile::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace quern_flac
