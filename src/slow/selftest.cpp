#include "slow/selftest.h"

#include <random>

#include "keyspace/pattern_space.h"
#include "runner/runner.h"
#include "schemes/catalog.h"

namespace quern::slow {

void check_scheme(const std::shared_ptr<device::Device>& device, const hash::Scheme& scheme,
                  std::span<const hash::Costs> costs, std::span<const size_t> lengths, SlowOptions::Loops loops) {
  std::mt19937 random(lengths.size());
  const auto targets =
      std::make_shared<targets::Targets>(hash::Expression(scheme, scheme.forms.front()), targets::TargetSyntax{});
  std::vector<hash::Salt> salts;
  for (const hash::Costs& own : costs) {
    for (const size_t length : {scheme.usual_salt_bytes, scheme.usual_salt_bytes, scheme.usual_salt_bytes * 5 / 8}) {
      hash::Salt salt{{}, &scheme, own, u32(scheme.key_bytes)};
      while (salt.bytes.size() < length) salt.bytes += schemes::crypt64_digits[random() % 64];
      const bool takes_another_kernel = loops == SlowOptions::Loops::special && length != scheme.usual_salt_bytes;
      if (scheme.objection(salt).empty() && !takes_another_kernel) salts.push_back(salt);
    }
  }
  StringList passwords;
  for (size_t k = 0; k < std::max(lengths.size(), salts.size()); ++k) {
    Bytes password(lengths[k % lengths.size()], '\0');
    for (char& byte : password) byte = char(1 + random() % 255);
    const hash::Salt& salt = salts[k % salts.size()];
    targets->add(schemes::write_form(schemes::form_for(salt), {salt, scheme.reference(password, salt)}));
    passwords.add(password);
  }

  const keyspace::Pattern pattern = {{.choices = nullptr, .list = keyspace::hold(std::move(passwords))}};
  SlowJob job(targets, cost_classes_of(targets),
              std::make_shared<keyspace::PatternSpace>(std::vector<keyspace::Pattern>{pattern}), {.loops = loops});
  size_t found = 0;
  job.deliver_to([&](std::span<const targets::FindHit> hits) { found += hits.size(); });
  runner::Listener silent;
  Clock clock;
  const runner::Result result = run_job(job, {{device}}, {}, silent, clock);
  if (result.ending == runner::Ending::error) throw DeviceError("{}", result.error);
  if (found != targets->size()) throw DeviceError("it found only {} of {} passwords", found, targets->size());
}

}  // namespace quern::slow
