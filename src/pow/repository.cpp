#include "pow/repository.h"

#include "base/error.h"
#include "base/text.h"

namespace quern::pow {
namespace {

std::string complaint_of(const Ended& ended) {
  std::string_view line = ended.errors;
  if (const size_t fatal = line.find("fatal: "); fatal != std::string_view::npos) line.remove_prefix(fatal + 7);
  return printable(trim_spaces(line.substr(0, line.find('\n'))));
}

}  // namespace

Ended Repository::try_git(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), {"git", "--no-replace-objects", "-C", folder_});
  return run_program(arguments, input);
}

std::string Repository::git(const std::vector<std::string>& arguments, std::string_view input) const {
  Ended ended = try_git(arguments, input);
  if (!ended.succeeded) throw Error("git {} failed: {}", arguments[0], complaint_of(ended));
  return std::move(ended.output);
}

Repository::Repository(Path folder, const std::string& ref) : folder_(std::move(folder)) {
  const Ended format = try_git({"rev-parse", "--show-object-format"});
  if (!format.succeeded)
    throw Error("there is no git repository to use at {}: {}",
                name_of(std::filesystem::absolute(folder_).lexically_normal()), complaint_of(format));
  hash_ = hash::hash_named(trim_spaces(format.output));
  if (hash_ == nullptr)
    throw Error("git gives the object format as '{:.60}'; quern needs git 2.25 or later",
                printable(trim_spaces(format.output)));

  const Ended named =
      ref.starts_with('-') ? Ended{} : try_git({"rev-parse", "--verify", "--quiet", "--symbolic-full-name", ref});
  ref_ = trim_spaces(named.output);
  if (!named.succeeded && ref == "HEAD") throw Error("HEAD has no commit yet; make one first");
  if (!named.succeeded || (ref_ != "HEAD" && !ref_.starts_with("refs/")))
    throw Error("'{:.200}' is not one branch or other ref; give its full name, such as refs/heads/main",
                printable(ref));

  // "ID TYPE SIZE", a newline, the object, and a newline.
  const Bytes answer = git({"cat-file", "--batch"}, ref_ + '\n');
  const size_t start = answer.find('\n') + 1;
  const std::vector<std::string_view> fields = split(std::string_view(answer).substr(0, start), ' ');
  if (fields.size() != 3 || fields[1] != "commit")
    throw Error("{} names {}, not a commit", printable(ref_),
                fields.size() == 3 ? fmt::format("a {}", fields[1]) : "a missing object");
  id_ = fields[0];
  commit_ = answer.substr(start, answer.size() - start - 1);
  if (commit_.size() > largest_commit)
    throw Error("the commit has {} bytes, and the limit is {} MiB", commit_.size(), largest_commit >> 20);
}

void Repository::replace_commit(const Bytes& commit, const std::string& new_id, const std::string& reason,
                                const Warn& warn) const {
  const std::string stored(trim_spaces(git({"hash-object", "-t", "commit", "-w", "--literally", "--stdin"}, commit)));
  if (stored != new_id)
    throw Error("git gives the new commit the id {}, not {}; {} is unchanged", stored, new_id, printable(ref_));
  // git gives an amended commit its notes only after the post-commit hook, which may be running us.
  if (try_git({"log", "--walk-reflogs", "-1", "--format=%gs", ref_, "--"}).output.starts_with("commit (amend)"))
    try_git({"notes", "copy", "--for-rewrite=amend"},
            fmt::format("{} {}\n", trim_spaces(try_git({"rev-parse", ref_ + "@{1}"}).output), new_id));
  for (const std::string& notes : lines_of(try_git({"for-each-ref", "--format=%(refname)", "refs/notes"}).output)) {
    if (!try_git({"notes", "--ref", notes, "list", id_}).succeeded) continue;
    if (const Ended copied = try_git({"notes", "--ref", notes, "copy", "--force", id_, new_id}); !copied.succeeded)
      warn(fmt::format("the note in {} stays on {} alone: {}", printable(notes), id_, complaint_of(copied)));
  }
  const Ended moved = try_git({"update-ref", "--no-deref", "--create-reflog", "-m", reason, ref_, new_id, id_});
  if (!moved.succeeded) {
    const bool has_moved = trim_spaces(try_git({"rev-parse", "--verify", "--quiet", ref_}).output) != id_;
    throw Error("{} {}; it is left as it is, and the new commit is {}", printable(ref_),
                has_moved ? "has moved since the search began" : "cannot be moved: " + complaint_of(moved), new_id);
  }
}

std::vector<std::string> Repository::published_as() const {
  std::vector<std::string> refs =
      lines_of(git({"for-each-ref", "--format=%(refname)", "--points-at", id_, "refs/tags"}) +
               git({"for-each-ref", "--format=%(refname)", "--contains", id_, "refs/remotes"}));
  std::erase_if(refs, [&](const std::string& ref) { return ref == ref_ || ref.ends_with("/HEAD"); });
  return refs;
}

}  // namespace quern::pow
