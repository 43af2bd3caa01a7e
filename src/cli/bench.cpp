// Each figure is a real job through the runner, with every check on.
#include "cli/commands.h"
#include "cli/long_command.h"
#include "cli/status_text.h"
#include "search/find_job.h"
#include "search/iterated_hash.h"
#include "search/near_job.h"
#include "space/sentences.h"
#include "support/text.h"

namespace quern::cli {
namespace {

struct Workload {
  std::string_view name;
  std::unique_ptr<Job> job;
  double hashes_per_position = 1;
};

// A target that is not in the space: the digest of a longer text.
std::shared_ptr<Targets> absent_target(const Expression& hash) {
  const auto targets = std::make_shared<Targets>(hash, TargetSyntax{});
  const Salt salt{hash.salt_use() == Expression::SaltUse::text ? "pepper" : ""};
  targets->add(hash.salt_use() == Expression::SaltUse::pbkdf2
                   ? fmt::format("{}:1000:cGVwcGVy:bm90IGluIHRoZSBzcGFjZQ==", hash.outer().name)
                   : spell_target(hash.reference("not in the space", salt), salt, hash, {}));
  return targets;
}

std::vector<Workload> workloads(const Expression& hash, const DeviceInfo& device) {
  const auto pattern = [] { return std::make_shared<PatternSpace>(std::vector<Pattern>{parse_pattern("?a?{8}", {})}); };
  std::vector<Workload> all;
  // A short hash soon has a hit, which must not end the measurement.
  all.push_back({"find-pattern", std::make_unique<FindJob>(absent_target(hash), pattern(), true)});
  if (hash.salt_use() != Expression::SaltUse::none || hash.digest_bytes() < 16) return all;

  const NearGoal goal{hash, hash.reference("bench")};
  const SentenceRules rules{{"barley", "grindstone", "millrace", "millstone", "oats", "quern", "windmill"}};
  all.push_back({"near-sentences", std::make_unique<NearJob>(goal, std::make_shared<SentenceSpace>(rules))});
  all.push_back({"near-pattern", std::make_unique<NearJob>(goal, pattern())});
  const u32 rows = device.compute_units * (device.is_gpu ? 2048 : 256);
  if (hash.is_lone_block_hash())
    all.push_back({"chain", make_chain(iterated_hash(hash.outer()), rows, ~u64(0)), double(rows)});
  return all;
}

}  // namespace

int run_bench(const Options& options) {
  RunOptions run = options.run;
  run.seconds = run.seconds.value_or(2);
  Listener silent;
  Clock clock;
  for (const Equipment& equipment : open_equipment(options)) {
    const DeviceInfo& device = equipment.device->info();
    if (!options.quiet) tell(fmt::format("{} is {}", device.id, device.name));
    for (const Expression& hash : chosen_hashes(options)) {
      for (const Workload& work : workloads(hash, device)) {
        const Result result = run_job(*work.job, {equipment}, run, silent, clock);
        if (result.ending == Ending::error) throw Error("{}", result.error);
        const double rate = result.status.rate * work.hashes_per_position;
        print(options.json
                  ? event("bench")
                        .text("device", device.id)
                        .text("hash", hash.name())
                        .text("work", work.name)
                        .number("rate", rate)
                        .str()
                  : fmt::format("{:<10}{:<14}{:<16}{:>7}H/s", device.id, hash.name(), work.name, with_si_prefix(rate)));
        flush_results();
        if (options.profile) tell_profiles(result.profiles);
      }
    }
  }
  return finished(options);
}

}  // namespace quern::cli
