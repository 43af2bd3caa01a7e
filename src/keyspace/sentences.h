// Entries for a contest like Engine Yard's of 2009: words of a dictionary joined by single spaces, each ASCII letter
// in either case, and then perhaps a space and a short suffix of ASCII 33 to 126.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "keyspace/mask.h"

namespace quern::keyspace {

constexpr size_t max_sentence_words = 256, longest_suffix = 64;

struct SentenceRules {
  std::vector<std::string> dictionary;  // in lower case, sorted, each word once
  size_t words = 12, suffix = 5;

  // The rule that an entry breaks, if any.
  std::optional<std::string> objection(std::string_view entry) const;
};

std::vector<std::string> read_dictionary(const Path& path);

// Every entry, once. The first mask is chosen to be searched fast, and for a real dictionary it never runs out.
class SentenceSpace final : public Space {
 public:
  explicit SentenceSpace(const SentenceRules& rules);

  Big size() const override { return product_.size(); }
  PlacedMask mask_at(const Big& index) const override { return product_.mask_at(index); }
  Bytes fingerprint() const override { return fingerprint_; }

 private:
  Product product_;
  Bytes fingerprint_;
};

}  // namespace quern::keyspace
