#include "search/search_job.h"

namespace quern::search {

SearchJob::SearchJob(hash::Expression expression, std::shared_ptr<keyspace::Space> space, KeyspaceSlice slice,
                     u64 memory_budget)
    : expression_(std::move(expression)),
      space_(std::move(space)),
      slice_(std::move(slice)),
      memory_budget_(memory_budget) {}

Bytes SearchJob::describe_slice() const {
  return fmt::format("space {} from {} to {} shard {}/{}", space_->fingerprint(), stretch().begin.get_str(),
                     stretch().end.get_str(), slice_.shard.index, slice_.shard.count);
}

// The multiplier, 2^64 over the golden ratio, puts neighbouring seeds far apart.
void SearchJob::set_seed(u64 seed) {
  if (slice_.starts_anywhere) origin_ = space_->mask_at(0).mask.count * (seed * 0x9e3779b97f4a7c15) >> 65;
}

std::unique_ptr<runner::Worker> SearchJob::open(const std::shared_ptr<device::Device>& device) {
  return make_search_worker(*this, device);
}

Interval SearchJob::locate(const Big& position) const {
  const Interval whole = stretch(), part = slice_.shard.locate(position, whole.size());
  const Big begin = (origin_ + whole.begin + part.begin) % space_->size();
  return {begin, begin + part.size()};
}

}  // namespace quern::search
