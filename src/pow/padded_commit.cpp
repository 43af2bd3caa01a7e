#include "pow/padded_commit.h"

#include "pow/single_mask.h"

namespace quern::pow {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t block_bytes = 64, fullest_last_block = 55;
// Wherever the padding ends, this reaches far enough into the block before the columns' to give the rows 31 bits.
constexpr size_t varying_bytes = 103;

// The start and end of the spaces and tabs that end the right line.
std::pair<size_t, size_t> find_padding(std::string_view commit, const hash::Hash& hash) {
  const size_t headers_end = commit.find("\n\n");
  const std::string_view headers = commit.substr(0, headers_end + 1);
  size_t end = headers.find(hash.name == "sha1" ? "\ngpgsig " : "\ngpgsig-sha256 ");
  if (end == npos) end = headers.find(hash.name == "sha1" ? "\ngpgsig-sha256 " : "\ngpgsig ");
  size_t earliest = headers_end + 2;
  if (end != npos) {
    do {
      earliest = end + 2;  // a header's later lines start with a space
      end = commit.find('\n', end + 1);
    } while (commit[end + 1] == ' ');
  } else {
    end = commit.size() - (commit.size() > earliest && commit.ends_with('\n') ? 1 : 0);
  }
  return {std::max(earliest, commit.find_last_not_of(" \t", end - 1) + 1), end};
}

}  // namespace

PaddedCommit::PaddedCommit(std::string_view commit, const hash::Hash& hash) : hash_(hash) {
  Bytes whole(commit);
  if (whole.find("\n\n") == npos) whole += whole.ends_with('\n') ? "\n" : "\n\n";
  const auto [begin, end] = find_padding(whole, hash);
  const auto header_for = [](size_t size) { return fmt::format("commit {}{}", size, '\0'); };
  const size_t bare = whole.size() - (end - begin);
  size_t size = bare + varying_bytes;
  while ((header_for(size).size() + size) % block_bytes != fullest_last_block) ++size;
  object_ = header_for(size) + whole.replace(begin, end - begin, size - bare, ' ');
  padding_end_ = header_for(size).size() + begin + (size - bare);
}

Puzzle PaddedCommit::puzzle(Difficulty difficulty) const {
  const auto space_or_tab = std::make_shared<Bytes>(Bytes{0, ' ' ^ '\t'});
  // A short search is mostly its kernel's compilation, and a kernel for one block compiles in half the time.
  const size_t in_last_block = padding_end_ % block_bytes;
  const size_t varying = difficulty.expected_tries() <= 0x1p32 && in_last_block >= 48 ? in_last_block : varying_bytes;
  const size_t start = (padding_end_ - varying) / block_bytes * block_bytes;
  keyspace::Mask mask{object_.substr(start)};
  for (size_t at = padding_end_ - varying; at < padding_end_; ++at) mask.add(at - start, 1, space_or_tab);
  const Bytes fingerprint = fmt::format("padding from {} in {}", mask.positions[0].offset, mask.base);
  return {.hash = hash::Expression::continuing(hash_, object_.substr(0, start)),
          .difficulty = std::move(difficulty),
          .space = std::make_shared<SingleMask<>>(std::move(mask), fingerprint),
          .slice = {.starts_anywhere = true},
          .blocks = 1 + double(object_.size() - padding_end_) / block_bytes};
}

Bytes PaddedCommit::commit_with(std::string_view candidate) const {
  return object_.substr(0, object_.size() - candidate.size()).append(candidate).substr(object_.find('\0') + 1);
}

}  // namespace quern::pow
