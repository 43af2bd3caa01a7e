// The numbered texts of a table, and its chains as the host computes them: by plain division, and by the hashes'
// references. None of this is shared with the kernels.
#pragma once

#include "hash/expression.h"
#include "rainbow/charset.h"

namespace quern::rainbow {

// A stretch of a chain. A position includes its table's offset.
struct ChainSegment {
  u64 index;
  u32 position, steps;
};

class Keyspace {
 public:
  static constexpr u32 longest_allowed = 63;  // two characters reach 2^64 after it

  Keyspace(hash::Expression hash, TableCharset charset, u64 shortest, u64 longest);

  const hash::Expression& hash() const { return hash_; }
  const TableCharset& charset() const { return charset_; }
  u32 shortest() const { return shortest_; }
  u32 longest() const { return shortest_ + u32(firsts_.size()) - 2; }
  u64 size() const { return firsts_.back(); }
  u64 first_of_length(u32 length) const { return firsts_[length - shortest_]; }
  // Equal for two that have the same chains.
  Bytes identity() const;

  // As the hash takes it. For NTLM, each byte of the charset is a character, which is given here in UTF-8.
  Bytes text(u64 index) const;
  u64 reduce(std::string_view digest, u32 position) const;
  u64 end_of(ChainSegment segment) const;

 private:
  hash::Expression hash_;
  TableCharset charset_;
  u32 shortest_;
  std::vector<u64> firsts_;  // by length, and then the size
};

}  // namespace quern::rainbow
