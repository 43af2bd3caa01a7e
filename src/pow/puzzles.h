// Three published kinds of proof of work. Each leaves room for a grid whose last block belongs to the columns.
#pragma once

#include <ctime>

#include "keyspace/pattern.h"
#include "pow/pow_job.h"

namespace quern::pow {

constexpr size_t header_bytes = 80;
constexpr u32 default_stamp_bits = 20;

// SHAllenge: "user/nonce", by SHA-256.
keyspace::Pattern shallenge_pattern(std::string_view user);
// The rule that an entry breaks, if any.
std::optional<std::string> shallenge_objection(std::string_view entry);

// A hashcash stamp of version 1, by SHA-1.
keyspace::Pattern stamp_pattern(std::string_view resource, u32 bits, std::time_t now);
struct Stamp {
  u32 bits;
  std::string resource;
};
// Nothing if it is not well formed.
std::optional<Stamp> parse_stamp(std::string_view text);

// A block header, in hex. Its nonces are in numeric order.
Bytes parse_header(std::string_view hex);
hash::Expression header_hash();
Bytes header_target(std::string_view header);
std::shared_ptr<keyspace::Space> nonce_space(Bytes header);
u32 nonce_of(std::string_view header);

}  // namespace quern::pow
