// The US keyboard.
#pragma once

#include <array>
#include <string_view>

#include "base/types.h"

namespace quern::keyspace {

// A key lies below the one with its number in the row above, or else below the next. A space is no key.
constexpr std::array<std::string_view, 4> plain_keys = {"`1234567890-=", " qwertyuiop[]\\", " asdfghjkl;'",
                                                        " zxcvbnm,./"},
                                          shifted_keys = {"~!@#$%^&*()_+", " QWERTYUIOP{}|", " ASDFGHJKL:\"",
                                                          " ZXCVBNM<>?"};

inline char with_other_shift(char key) {
  for (size_t row = 0; row < plain_keys.size(); ++row) {
    if (const size_t at = plain_keys[row].find(key); at != std::string_view::npos) return shifted_keys[row][at];
    if (const size_t at = shifted_keys[row].find(key); at != std::string_view::npos) return plain_keys[row][at];
  }
  return key;
}

inline Bytes neighbours_of(char key) {
  Bytes near;
  for (const auto& rows : {plain_keys, shifted_keys}) {
    for (size_t row = 0; row < rows.size(); ++row) {
      const size_t at = key == ' ' ? std::string_view::npos : rows[row].find(key);
      if (at == std::string_view::npos) continue;
      for (const auto& [y, x] :
           {std::pair(row, at - 1), {row, at + 1}, {row - 1, at}, {row - 1, at + 1}, {row + 1, at - 1}, {row + 1, at}})
        if (y < rows.size() && x < rows[y].size() && rows[y][x] != ' ') near += rows[y][x];
    }
  }
  return near;
}

}  // namespace quern::keyspace
