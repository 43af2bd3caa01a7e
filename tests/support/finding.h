// What the tests of `find`'s job share.
#pragma once

#include <fmt/format.h>

#include <atomic>
#include <set>

#include "base/text.h"
#include "keyspace/ruled_space.h"
#include "search/find_job.h"
#include "support/searching.h"

namespace quern::test {

using namespace device;
using namespace hash;
using namespace keyspace;
using namespace runner;
using namespace search;
using namespace targets;

using Found = std::multiset<std::pair<u32, Bytes>>;

// Any mask gets a kernel of its own.
class Eager final : public Device {
 public:
  explicit Eager(std::shared_ptr<Device> real) : real_(std::move(real)), info_(real_->info()) {
    info_.specialize_from = 0;
  }

  const gpu::DeviceInfo& info() const override { return info_; }
  std::shared_ptr<const Kernel> compile(const ir::Program& program) override {
    ++compiled;
    return real_->compile(program);
  }
  std::shared_ptr<State> make_state(u32, u32, const Words&) override { return nullptr; }
  void submit(Launch launch) override { real_->submit(std::move(launch)); }
  std::optional<Outcome> poll() override { return real_->poll(); }

  std::atomic<int> compiled = 0;

 private:
  std::shared_ptr<Device> real_;
  gpu::DeviceInfo info_;
};

inline void plant(Targets& targets, const Bytes& text, const Salt& salt = {}) {
  const Expression& hash = targets.expression();
  targets.add(spell_target(hash.reference(text, salt), salt, hash, {}));
}

inline std::shared_ptr<Targets> targets_for(const std::string& hash) {
  return std::make_shared<Targets>(Expression(hash), TargetSyntax{});
}

inline Element list_of(const std::vector<Bytes>& words) {
  StringList list;
  for (const Bytes& word : words) list.add(word);
  return {.choices = nullptr, .list = hold(std::move(list))};
}

inline std::vector<Bytes> candidates_of(const AttackSpec& spec) {
  std::vector<Bytes> all;
  list_candidates(spec, [&](std::string_view text) { all.emplace_back(text); });
  return all;
}

template <class Search>
Found found_by(Search& job, const std::shared_ptr<Device>& device, const RunOptions& options = {}) {
  Recorder recorder;
  const Result result = run(job, {device}, recorder, options);
  EXPECT_TRUE(result.ending == Ending::exhausted || result.ending == Ending::found) << result.error;
  Found found;
  for (const Recorder::Hit& hit : recorder.hits) found.emplace(hit.target, hit.candidate);
  return found;
}

inline Found by_brute_force(const Targets& targets, const AttackSpec& spec) {
  Found found;
  list_candidates(spec, [&](std::string_view text) {
    for (u32 group = 0; group < targets.groups(); ++group)
      if (const auto target = targets.find(group, targets.expression().reference(text, targets.salt(group))))
        found.emplace(*target, text);
  });
  return found;
}

inline void expect_as_brute_force(const std::shared_ptr<Targets>& targets, const AttackSpec& spec,
                                  const std::shared_ptr<Device>& device, const RunOptions& options = {}) {
  const Found expected = by_brute_force(*targets, spec);
  EXPECT_GE(expected.size(), targets->size());
  FindJob job(targets, make_space(spec), true);
  const Found found = found_by(job, device, options);
  EXPECT_TRUE(found == expected) << targets->expression().name() << ": " << found.size() << " of " << expected.size();
}

}  // namespace quern::test
