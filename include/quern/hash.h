// Hash functions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "quern/error.h"

namespace quern::detail {
struct Access;
struct ParsedHash;
}  // namespace quern::detail

namespace quern::v1 {

// A hash that is a function in another language, for a binding that can trace it. Any thread may call the callbacks.
// If one throws, the run saves, and ends with an Error that has the same message.
struct HashFunction {
  struct Trace {
    std::string source{};  // in C, as Hash::from_source takes it
    // Texts of its length, with the function's digests. A source that gives another is an Error.
    std::vector<std::pair<std::string, std::uint64_t>> samples{};
  };

  std::string name{};      // for messages
  std::string identity{};  // which differs between functions, since checkpoints and tables go by it
  unsigned bits = 32;      // of a digest, up to 64
  std::function<std::uint64_t(std::string_view text)> compute{};  // confirms each hit
  std::function<Trace(std::size_t length)> trace{};               // what it does to the texts of one length
};

// A hash function. Copies are cheap, and any thread may use one.
class Hash {
 public:
  // Whatever -m takes: a name such as "sha1", a hashcat mode, or an expression such as "md5(sha1(x) + salt)". For
  // stored password hashes it is a scheme such as "bcrypt", or "auto" for whichever each target says that it is.
  explicit Hash(std::string_view name);
  // Your own, in C, C++, C# or Java, as --hash-source takes it. An Error has a line for each mistake, with `file_name`,
  // the line and the column. `function` chooses among several.
  static Hash from_source(std::string_view source, const std::string& file_name = "source",
                          const std::string& function = "");
  static Hash from_function(HashFunction function);

  // One spelling for each hash.
  std::string name() const;
  std::size_t digest_bytes() const;  // 0 if it `is_stored`
  bool needs_salt() const;
  // Whether it is a scheme of stored password hashes, or "auto".
  bool is_stored() const;
  // In lower-case hex, computed on the host. A hash that needs a salt is an Error, but a scheme gives a stored hash
  // with a random salt and its usual costs.
  std::string digest(std::string_view text) const;
  // For a hash that has `salt` in its expression. For a scheme, `salt` may also be the start of a stored hash.
  std::string digest(std::string_view text, std::string_view salt) const;

 private:
  friend detail::Access;
  Hash() = default;

  std::shared_ptr<const detail::ParsedHash> inner_;
};

// The names of the built-in hashes.
std::vector<std::string> hash_names();

// The built-in hashes that give the digests of a file of (digest, name) pairs.
struct Identification {
  struct Fit {
    std::string hash{};
    std::size_t pairs = 0;
  };
  std::size_t pairs = 0;     // that were tried
  std::vector<Fit> fits{};   // those that fit all, or else those that fit half
  std::string first_miss{};  // from check_hash, for people
};

Identification identify_hash(const std::filesystem::path& pairs, bool decimal = false,
                             const std::function<void(const std::string&)>& on_warning = {});
// Likewise for one hash, such as your own. That is then the only fit, however few it has.
Identification check_hash(const Hash& hash, const std::filesystem::path& pairs, bool decimal = false,
                          const std::function<void(const std::string&)>& on_warning = {});

}  // namespace quern::v1
