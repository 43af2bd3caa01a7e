#include "mersenne/proof_store.h"

#include <fcntl.h>

#include <algorithm>

#include "base/executor.h"
#include "base/gcrypt.h"
#include "mersenne/proof.h"

namespace quern::mersenne {
namespace {

constexpr std::string_view stored_residue_mark = "quern residue 1\n";
constexpr u64 max_bytes_waiting = 256 << 20;

}  // namespace

void ProofStore::put(u64 iteration, bigmul::Residue residue) {
  const std::lock_guard lock(mutex_);
  waiting_.emplace_back(iteration, std::move(residue));
  if (waiting_.size() == 1) Executor::start([self = shared_from_this()] { self->write_all(); });
}

void ProofStore::write_all() {
  for (std::unique_lock lock(mutex_); !waiting_.empty();) {
    const auto [iteration, residue] = waiting_.front();
    std::optional<std::string> problem = problem_;
    lock.unlock();
    try {
      if (!problem) {
        const Bytes bytes = to_residue_bytes(residue.get(), exponent_);
        std::filesystem::create_directories(folder_);
        replace_file(path_of(iteration), Bytes(stored_residue_mark).append(checksum(bytes)).append(bytes));
      }
    } catch (const std::exception& error) {
      problem = error.what();
    }
    lock.lock();
    problem_ = problem;
    waiting_.pop_front();
    ++written_;
    written_one_.notify_all();
  }
}

bool ProofStore::is_backed_up() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size() * residue_size(exponent_) > max_bytes_waiting;
}

u64 ProofStore::count_of_puts() const {
  const std::lock_guard lock(mutex_);
  return written_ + waiting_.size();
}

void ProofStore::wait_for_puts(u64 count) const {
  std::unique_lock lock(mutex_);
  written_one_.wait(lock, [&] { return written_ >= count; });
}

std::optional<std::string> ProofStore::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

Big ProofStore::get(u64 iteration) const {
  wait_for_puts(count_of_puts());
  try {
    File file(path_of(iteration), O_RDONLY);
    const Bytes start = file.read(stored_residue_mark.size() + checksum_bytes);
    Bytes bytes(residue_size(exponent_), '\0');
    file.read_at(start.size(), std::as_writable_bytes(std::span(bytes)));
    return start == Bytes(stored_residue_mark) + checksum(bytes) ? from_residue_bytes(bytes) : 0;
  } catch (const Error&) {
    return 0;
  }
}

u32 ProofStore::power_on_disk(u32 maximum, u64 iteration) const {
  const auto is_lacking = [&](u64 point) {
    std::error_code ignored;
    return point <= iteration && !std::filesystem::exists(path_of(point), ignored);
  };
  while (maximum != 0 && std::ranges::any_of(proof_points(exponent_, maximum), is_lacking)) --maximum;
  return maximum;
}

u64 ProofStore::bytes_on_disk() const {
  std::error_code absent;
  return u64(std::distance(std::filesystem::directory_iterator(folder_, absent), {})) * residue_size(exponent_);
}

void ProofStore::remove() {
  wait_for_puts(count_of_puts());
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace quern::mersenne
