// One ref of a git repository and its commit, through the git program. Failures are Errors.
#pragma once

#include "base/lines.h"
#include "base/subprocess.h"
#include "hash/hash.h"

namespace quern::pow {

constexpr size_t largest_commit = 64 << 20;

class Repository {
 public:
  // Changes nothing.
  Repository(Path folder, const std::string& ref);

  const hash::Hash& hash() const { return *hash_; }
  const std::string& id() const { return id_; }
  const Bytes& commit() const { return commit_; }

  // Stores the commit, and moves the ref to it unless that has moved meanwhile. Then copies the notes.
  void replace_commit(const Bytes& commit, const std::string& new_id, const std::string& reason,
                      const Warn& warn) const;
  // The tags on the commit, and the remote branches that have it.
  std::vector<std::string> published_as() const;

 private:
  Ended try_git(std::vector<std::string> arguments, std::string_view input = {}) const;
  std::string git(const std::vector<std::string>& arguments, std::string_view input = {}) const;

  Path folder_;
  const hash::Hash* hash_ = nullptr;
  std::string ref_, id_;
  Bytes commit_;
};

}  // namespace quern::pow
