// RainbowCrack's named sets of characters.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace quern::rainbow {

struct TableCharset {
  std::string name;
  Bytes characters;
};

// From the first of these files that defines it, in the form of charset.txt, or else a built-in one.
TableCharset table_charset(const std::string& name, const std::vector<Path>& files = {});

}  // namespace quern::rainbow
