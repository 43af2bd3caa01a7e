#pragma once

#include "flac/input/input.h"

namespace quern_flac {

struct Options {
  std::vector<std::string> inputs;
  std::string output, device;
  bool force = false, best = false, silent = false, help = false, version = false;
  InputOptions reading;
};

Options parse_options(int argc, char** argv);
extern const char* const help_text;

}  // namespace quern_flac
