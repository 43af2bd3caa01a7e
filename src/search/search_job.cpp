#include "search/search_job.h"

#include "search/workers.h"

namespace quern {

SearchJob::SearchJob(Expression expression, std::shared_ptr<Space> space, Route route, u64 memory_budget)
    : expression_(std::move(expression)),
      space_(std::move(space)),
      route_(std::move(route)),
      memory_budget_(memory_budget) {}

Bytes SearchJob::describe_route() const {
  return fmt::format("space {} from {} to {} shard {}/{}", space_->fingerprint(), stretch().begin.get_str(),
                     stretch().end.get_str(), route_.shard.index, route_.shard.count);
}

// The multiplier, 2^64 over the golden ratio, puts neighbouring seeds far apart.
void SearchJob::set_seed(u64 seed) {
  if (route_.starts_anywhere) origin_ = space_->box_at(0).box.count * (seed * 0x9e3779b97f4a7c15) >> 65;
}

std::unique_ptr<Worker> SearchJob::open(const std::shared_ptr<Device>& device, const Bytes& state) {
  hashed_ = std::max(hashed_, parse_big(state).value_or(0));
  const bool is_slow = expression_.salt_use() == Expression::SaltUse::pbkdf2;
  return is_slow ? make_pbkdf2_worker(*this, device) : make_search_worker(*this, device);
}

Interval SearchJob::locate(const Big& position) const {
  const Interval whole = stretch(), part = route_.shard.locate(position, whole.size());
  const Big begin = (origin_ + whole.begin + part.begin) % space_->size();
  return {begin, begin + part.size()};
}

}  // namespace quern
