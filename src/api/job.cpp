// The public face of a user's sweep or chain.
#include "api/own_job.h"

namespace quern::v1 {

const void* Snapshot::start_of(const AnyBuffer& buffer) const { return job_.copy_of(buffer); }

Job::Job(const Device& device, Sweep sweep) {
  detail::Plan plan{"sweep",
                    std::move(sweep.name),
                    sweep.size,
                    std::move(sweep.results),
                    std::move(sweep.scratch),
                    std::move(sweep.launch),
                    std::move(sweep.check),
                    sweep.fewest,
                    u64(1) << 31};
  inner_ = std::make_shared<detail::OwnJob>(device, std::move(plan));
}

Job::Job(const Device& device, Chain chain) {
  detail::Plan plan{"chain",
                    std::move(chain.name),
                    chain.steps,
                    std::move(chain.state),
                    std::move(chain.scratch),
                    nullptr,
                    std::move(chain.check),
                    1,
                    1};
  if (chain.step)
    plan.queue_range = [step = std::move(chain.step)](Queue& queue, u64 first, u64) { step(queue, first); };
  inner_ = std::make_shared<detail::OwnJob>(device, std::move(plan));
}

Outcome Job::run(const RunOptions& options) { return inner_->run(options); }

}  // namespace quern::v1
