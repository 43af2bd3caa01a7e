// Searches, as the commands `find`, `near` and `pow` run them: with confirmed hits and audited devices.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "quern/run.h"

namespace quern::detail {
struct Access;
struct ParsedHash;
}  // namespace quern::detail

namespace quern::v1 {

// A hash function. Copies are cheap, and any thread may use one.
class Hash {
 public:
  // Whatever -m takes: a name such as "sha1", a hashcat mode, or an expression such as "md5(sha1(x) + salt)".
  explicit Hash(std::string_view name);
  // Your own, in the subset of C that --hash-source takes. An Error gives `file_name`, the line and the column.
  static Hash from_source(std::string_view source, const std::string& file_name = "source");

  // One spelling for each hash.
  std::string name() const;
  // In lower-case hex, computed on the host. A hash that needs a salt is an Error.
  std::string digest(std::string_view text) const;

 private:
  friend detail::Access;
  Hash() = default;

  std::shared_ptr<const detail::ParsedHash> inner_;
};

// A result, which the host has computed again by code that shares nothing with the kernel.
struct Hit {
  std::string text{};      // any bytes
  std::string digest{};    // in lower-case hex
  std::size_t target = 0;  // from `find`: the index of the first target that says the same
  unsigned distance = 0;   // from `nearest`: the bits that differ
};

// Which candidates are tried, and where.
struct Search {
  // Such as "?l?{1,6}" or "?w?d?d". With none, each word of each word file is a candidate.
  std::vector<std::string> patterns{};
  // What ?1 to ?8 stand for.
  std::vector<std::string> sets{};
  // The n-th ?w of a pattern draws on the n-th file, or on the last. The largest is streamed, where it can be.
  std::vector<std::filesystem::path> word_files{};
  // hashcat's rules. Each candidate goes through each rule of the first file, then each of the second, and so on.
  std::vector<std::filesystem::path> rule_files{};
  // As --device takes them: "cpu", "cuda:1", "opencl", "all", or several with commas. Empty: every GPU, or else the
  // CPU.
  std::string devices{};
  // For `find` alone: report every text that meets a target, not just the first.
  bool all = false;
  // Called for each hit as it comes, beginning with those of the checkpoint.
  std::function<void(const Hit&)> on_hit{};
};

// The end of a search.
struct SearchOutcome : Outcome {
  std::vector<Hit> hits{};  // in the order in which they came
};

// Looks for texts with these digests. A target is hex, or "digest:salt", as a line of a hashcat file is.
// It ends as `found` once every target is solved. No potfile is read or written.
SearchOutcome find(const Hash& hash, const std::vector<std::string>& targets, const Search& search,
                   const RunOptions& options = {});

// Looks for the digest that differs from `target`, in hex, in the fewest bits. Each hit beats the one before.
SearchOutcome nearest(const Hash& hash, std::string_view target, const Search& search, const RunOptions& options = {});

// Looks for the lowest digest. Each hit beats the one before.
SearchOutcome lowest(const Hash& hash, const Search& search, const RunOptions& options = {});

}  // namespace quern::v1
