#include "tf/tf_job.h"

#include <fmt/format.h>

#include "base/text.h"

namespace quern::tf {

std::optional<Form> form_named(std::string_view name, u32 bits) {
  if (name == "auto") return std::nullopt;
  if (name == "integer") return Form::integer;
  if (name != "fp64") throw Error("'{:.100}' is no arithmetic; use auto, fp64 or integer", printable(name));
  if (bits > max_fp64_bits)
    throw Error("fp64 is exact only up to 2^{}; use --arithmetic auto or integer", max_fp64_bits);
  return Form::fp64;
}

TfJob::TfJob(const WitnessRule& rule, const TfOptions& options)
    : rule_(rule),
      plan_{rule.range().exponent, options.classes.value_or(rule.range().classes()),
            rule.range().levels_in(rule.range().own_ks()), options.form, options.is_special},
      opener_(options.opener) {
  for (const Level& level : plan_.levels) starts_.emplace_back(starts_.back() + level.rows() * plan_.classes.size());
}

Bytes TfJob::identity() const {
  const Bytes text = fmt::format("tf 1 {} t {}", rule_.range().name(), rule_.bits());
  return plan_.classes == rule_.range().classes() ? text : fmt::format("{} of {}", text, fmt::join(plan_.classes, ","));
}

Big TfJob::confirm(const Bytes& record) const {
  const std::optional<Big> q = record.size() < 40 ? parse_big(record) : std::nullopt;
  if (!q || rule_.objection_to(*q)) throw Error("'{:.40}' was saved as a witness, and is none", printable(record));
  return *q;
}

std::unique_ptr<runner::Worker> TfJob::open(const std::shared_ptr<device::Device>& device) {
  const auto usual = device->gpu() != nullptr ? open_gpu_tester : open_cpu_tester;
  return make_tf_worker(*this, opener_ ? opener_(device, plan_) : usual(device, plan_));
}

}  // namespace quern::tf
