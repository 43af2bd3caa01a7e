#include "runner/job_store.h"

#include <fcntl.h>

#include <algorithm>

#include "base/text.h"

namespace quern::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* latest = "checkpoint";
constexpr const char* previous = "checkpoint.previous";
constexpr const char* next = "checkpoint.next";

void move_if_there(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error("cannot replace {}: {}", printable(to.string()), error.message());
}

SavedJob describe(const Path& folder) {
  SavedJob job;
  job.id = folder.filename();
  job.folder = folder;
  for (const char* name : {latest, previous}) {
    try {
      job.checkpoint = decode_checkpoint(read_file(folder / name));
      std::error_code ignored;
      job.saved_at = fs::last_write_time(folder / name, ignored);
      job.running = fs::exists(folder / "lock", ignored) && !File(folder / "lock", O_RDWR).try_lock();
      break;
    } catch (const NewerCheckpoint& error) {
      job.problem = error.what();
      break;
    } catch (const Error& error) {
      if (job.problem.empty()) job.problem = error.what();
    }
  }
  return job;
}

}  // namespace

std::string job_id(const Bytes& identity) { return to_hex(identity).substr(0, 12); }

JobStore::JobStore(const Path& jobs_folder, const Bytes& identity)
    : folder_(jobs_folder / job_id(identity)), identity_(identity), log_(folder_ / "hits") {
  make_private_folder(folder_);  // hits may be secrets
  lock_ = open_locked(folder_ / "lock");
  if (!lock_)
    throw JobIsRunning("job {} is already running in another process; wait for it, or divide it with --shard",
                       job_id(identity));
  std::error_code ignored;
  fs::permissions(folder_, fs::perms::owner_all, ignored);
  for (const Path& file : fs::directory_iterator(folder_))
    if (file.extension() == ".tmp") fs::remove(file, ignored);
}

std::optional<Checkpoint> JobStore::load(const std::function<void(const std::string&)>& warn) {
  std::string damage;
  for (const char* name : {latest, previous}) {
    const Path path = folder_ / name;
    if (!fs::exists(path)) continue;
    try {
      Checkpoint checkpoint = decode_checkpoint(read_file(path));
      if (checkpoint.identity != identity_) throw Error("it belongs to another job");
      if (!log_.holds(checkpoint.hits)) throw Error("its log of hits is damaged");
      if (!damage.empty()) {
        warn(damage + "; going on from the one before");
        fs::remove(folder_ / latest);  // or the next save would keep it, in place of the good one
      }
      return checkpoint;
    } catch (const NewerCheckpoint& error) {
      throw Error("{} is from a newer version: {}; upgrade quern, or start again with --fresh",
                  printable(path.string()), error.what());
    } catch (const Error& error) {
      if (damage.empty()) damage = fmt::format("{} cannot be used: {}", printable(path.string()), error.what());
    }
  }
  if (!damage.empty()) throw Error("{}, and there is no sound one before it; start again with --fresh", damage);
  return std::nullopt;
}

void JobStore::save(Checkpoint& checkpoint) {
  checkpoint.hits = log_.commit();
  replace_file(folder_ / next, encode(checkpoint));
  move_if_there(folder_ / latest, folder_ / previous);
  move_if_there(folder_ / next, folder_ / latest);
  File(folder_, O_RDONLY).sync();
}

void JobStore::forget_progress() {
  std::error_code ignored;
  for (const char* name : {previous, latest, next, "hits"}) fs::remove(folder_ / name, ignored);
}

void JobStore::remove() {
  forget_progress();
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void forget_job(const Path& folder) {
  const std::unique_ptr<File> lock = open_locked(folder / "lock");
  if (!lock) throw JobIsRunning("job {} is running; stop it first", folder.filename().string());
  std::error_code error;
  for (const char* name : {previous, latest}) fs::remove(folder / name, error);
  fs::remove_all(folder, error);
  if (error) throw Error("cannot delete {}: {}", name_of(folder), error.message());
}

std::vector<SavedJob> saved_jobs(const Path& jobs_folder) {
  std::vector<SavedJob> jobs;
  std::error_code absent;
  for (const Path& folder : fs::directory_iterator(jobs_folder, absent))
    if (fs::exists(folder / latest, absent) || fs::exists(folder / previous, absent)) jobs.push_back(describe(folder));
  std::ranges::sort(jobs, {}, &SavedJob::saved_at);
  return jobs;
}

}  // namespace quern::runner
