// The fuzz target for files of witnesses.
#pragma once

#include "input.h"
#include "tf/check.h"

namespace quern::fuzz {

inline void witnesses(Input input) {
  const tf::WitnessFile file = tf::read_witnesses(input.write("witnesses.tf", input.rest));
  const tf::WitnessFile again = read_back([&] { return tf::parse_witnesses(file.text()); });
  require(again.text() == file.text() && again.name() == file.name(), "witnesses change when they are saved");
  require(!classes_to_redo(file, std::nullopt, 1).empty(), "a check would redo nothing");
  require(tf::whole_of(std::array{&file}).has_value() == file.rule.range().is_whole(), "a part passes for the whole");
  if (const auto objection = tf::objection_to_count(std::array{&file}, tf::chance_of_false_rejection))
    throw Error("{}", *objection);
}

}  // namespace quern::fuzz
