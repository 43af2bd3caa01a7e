// Named fields of any bytes, each written as "name length bytes\n". Checkpoints and messages are made of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/big.h"

namespace quern {

// As to_little_endian, without its allocation.
inline Bytes word_to_bytes(u32 word) { return {char(word), char(word >> 8), char(word >> 16), char(word >> 24)}; }

class Record {
 public:
  Record& add(std::string_view name, std::string_view value);
  Bytes encode(Bytes bytes = {}) const;  // after these
  static Record decode(std::string_view bytes);

  // These throw an Error if the field is missing or malformed.
  const Bytes& one(std::string_view name) const;
  Big number(std::string_view name) const;
  std::vector<Bytes> all(std::string_view name) const;

 private:
  std::vector<std::pair<std::string, Bytes>> fields_;
};

}  // namespace quern
