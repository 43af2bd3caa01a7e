// What a fuzz target is given: some lines of settings, and then what is to be parsed.
#pragma once

#include <fcntl.h>

#include "base/big.h"
#include "base/error.h"
#include "base/lines.h"

namespace quern::fuzz {

struct Input {
  std::string line() {
    const std::string_view first = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), first.size() + 1));
    return std::string(first);
  }

  Big number() { return parse_big(line()).value_or(0); }

  Path write(const std::string& name, std::string_view contents) {
    File(folder / name, O_WRONLY | O_CREAT | O_TRUNC).write(contents);
    return folder / name;
  }

  std::string_view rest;
  Path folder;  // empty at the start
};

inline void ignore(const std::string& /*warning*/) {}

// For what we wrote ourselves, an Error is no right answer.
template <class Read>
auto read_back(Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw std::logic_error(std::string("our own output is refused: ") + error.what());
  }
}

}  // namespace quern::fuzz
