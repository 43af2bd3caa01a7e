#include "targets/find_hit.h"

#include "base/error.h"
#include "base/record.h"

namespace quern::targets {

Bytes hit_record(const FindHit& hit) { return word_to_bytes(hit.target).append(hit.candidate); }

FindHit confirm_hit(const Targets& targets, std::string_view record) {
  const u32 target = record.size() >= 4 ? from_little_endian(record.substr(0, 4))[0] : ~0u;
  if (target < targets.size()) {
    const u32 group = targets.group_of(target);
    FindHit hit{Bytes(record.substr(4)), targets.expression().reference(record.substr(4), targets.salt(group)), target};
    if (targets.find(group, hit.digest) == target) return hit;
  }
  throw Error("a saved hit does not meet its target; start again with --fresh");
}

}  // namespace quern::targets
