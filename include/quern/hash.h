// Hash functions.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "quern/error.h"

namespace quern::detail {
struct Access;
struct ParsedHash;
}  // namespace quern::detail

namespace quern::v1 {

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

  // One spelling for each hash.
  std::string name() const;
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
