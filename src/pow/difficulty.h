// What a proof of work asks of a digest. Digests here are as they are shown: a big-endian number.
#pragma once

#include "search/goal.h"

namespace quern::pow {

class Difficulty {
 public:
  // With `reversed`, a digest is shown with its bytes backwards, as Bitcoin's are.
  explicit Difficulty(size_t digest_bytes, bool reversed = false)
      : mask_(digest_bytes, '\0'), value_(mask_), reversed_(reversed) {}

  // These add up, and throw an Error if they cannot be met. In hex, _ is any digit.
  void ask_leading_zeros(size_t bits) { ask_zeros(bits, false); }
  void ask_trailing_zeros(size_t bits) { ask_zeros(bits, true); }
  void ask_prefix(std::string_view hex);
  void ask_ending(std::string_view hex);
  // This one stands alone.
  void ask_at_most(Bytes ceiling);

  // Nothing was asked: lower is better.
  bool is_open() const { return is_open_; }
  Bytes shown(Bytes digest) const;
  bool is_met_by(std::string_view digest) const;
  double expected_tries() const;
  Bytes fingerprint() const;

  // A kernel tests some 32 bits, and leaves the rest to the host. An open one wants what may beat `best`.
  std::shared_ptr<const search::Goal> goal(const std::optional<Bytes>& best) const;

 private:
  void ask_zeros(size_t bits, bool at_end);
  void ask_bit(size_t from_top, bool value);
  void ask_digits(std::string_view hex, bool at_end);

  Bytes mask_, value_;
  std::optional<Bytes> ceiling_;
  bool reversed_, is_open_ = true;
};

u32 leading_zeros(std::string_view digest);
u32 trailing_zeros(std::string_view digest);

}  // namespace quern::pow
