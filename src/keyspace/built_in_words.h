// Public word lists, which the build takes from the packages scowl, python3-zxcvbn and john-data.
#pragma once

#include <string_view>
#include <vector>

#include "base/types.h"

namespace quern::keyspace {

// Each is empty if the build lacked its package. All but SCOWL's have the most common first.
struct BuiltInWords {
  using List = std::vector<std::string_view>;
  struct Graded {
    std::string_view word;
    int size;  // of the smallest dictionary that has it, from 10 to 60
  };

  List john_passwords, passwords, written_words, spoken_words, female_names, male_names, surnames;
  std::vector<Graded> dictionary;
  u64 fingerprint;
};

const BuiltInWords& built_in_words();

}  // namespace quern::keyspace
