// Each target parses any bytes, and then uses what it has parsed. An Error is a right answer; any other exception, a
// sanitizer's report, a hang or a huge allocation is a bug. scripts/fuzz.sh runs them.
#pragma once

#include <map>

#include "audio_target.h"
#include "file_targets.h"
#include "list_target.h"
#include "text_targets.h"
#include "witness_target.h"

namespace quern::fuzz {

// By the names of their folders of seeds.
inline const std::map<std::string, void (*)(Input)> all_targets = {
    {"patterns", patterns},       {"expressions", expressions},
    {"sources", sources},         {"rules", rules},
    {"targets", targets},         {"work", work_lines},
    {"checkpoints", checkpoints}, {"tables", tables},
    {"proofs", proofs},           {"lists", lists},
    {"witnesses", witnesses},     {"audio", audio}};

// The Error that the input gets, or "". The target's files go into a folder of its name in `scratch`.
inline std::string objection(const std::string& target, std::string_view input, const Path& scratch) {
  const auto run = all_targets.at(target);
  std::filesystem::remove_all(scratch / target);
  make_folder(scratch / target);
  try {
    run({input, scratch / target});
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace quern::fuzz
