// libgcrypt's digests: the independent implementation that confirms hits, and the checksum of stored files.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <string_view>

#include "base/types.h"

namespace quern {

// The number of the algorithm that libgcrypt calls `name`.
int gcrypt_algorithm(const char* name);
Bytes gcrypt_digest(int algorithm, std::string_view message);

Bytes checksum(std::string_view contents);  // SHA-256
constexpr size_t checksum_bytes = 32;

// The same, of contents that come in many small pieces.
class Checksum {
 public:
  Checksum();

  void add(std::string_view piece) {
    if (piece.size() > pending_.size() - used_) return write(piece);
    std::memcpy(pending_.data() + used_, piece.data(), piece.size());
    used_ += piece.size();
  }
  Bytes finish();

 private:
  void write(std::string_view last);

  std::shared_ptr<void> handle_;
  std::array<char, 1 << 14> pending_;
  size_t used_ = 0;
};

}  // namespace quern
