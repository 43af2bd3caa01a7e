// hashcat's file of solved targets. A digest does not say which hash made it, so none is believed until it has been
// computed again. A slow hash does say, and those are computed again only for the first two seconds.
#pragma once

#include "targets/find_hit.h"

namespace quern::targets {

// "digest[:salt]:text", with colons whatever the separator of the targets is.
std::string potfile_line(const Targets& targets, const FindHit& hit);

// One hit for each target that the file solves. A file that is not there solves none.
std::vector<FindHit> read_potfile(const Path& path, const Targets& targets);

}  // namespace quern::targets
