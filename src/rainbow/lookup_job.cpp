#include "rainbow/lookup_job.h"

#include <map>

#include "base/gcrypt.h"

namespace quern::rainbow {

TableLookupJob::TableLookupJob(std::shared_ptr<const targets::Targets> targets, const TableFiles& tables,
                               u64 memory_budget)
    : targets_(std::move(targets)), memory_budget_(memory_budget), is_solved_(targets_->size()) {
  require(!tables.empty() && targets_->size() != 0, "a look-up needs tables and targets");
  // Short chains first, since they cost least. A table that was given twice counts once.
  std::map<std::pair<u32, Bytes>, std::map<Bytes, std::shared_ptr<const TableFile>>> ordered;
  for (const auto& table : tables)
    ordered[{table->spec().length, table->spec().family()}][table->fingerprint()] = table;
  for (const auto& [key, parts] : ordered) {
    const Big first = families_.empty() ? 0 : size(), length = key.first;
    families_.push_back({{}, {first, first + length * (length - 1) / 2 * targets_->size()}});
    for (const auto& [fingerprint, table] : parts) families_.back().tables.push_back(table);
  }
}

Bytes TableLookupJob::identity() const {
  Bytes fingerprints;
  for (const Family& family : families_)
    for (const auto& table : family.tables) fingerprints += table->fingerprint();
  return fmt::format("table find 1 targets {} tables {}", targets_->fingerprint(), checksum(fingerprints));
}

std::unique_ptr<runner::Worker> TableLookupJob::open(const std::shared_ptr<device::Device>& device) {
  return open_lookup_worker(*this, device, memory_budget_);
}

bool TableLookupJob::accept(const targets::FindHit& hit) {
  if (is_solved_[hit.target]) return false;
  is_solved_[hit.target] = true;
  ++solved_;
  return true;
}

}  // namespace quern::rainbow
