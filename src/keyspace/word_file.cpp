#include "keyspace/word_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/gcrypt.h"

namespace quern::keyspace {

WordFile::WordFile(WordSource source) : source_(std::move(source)) {
  WordReader counter(source_, 0, [](size_t) { return std::nullopt; });
  const Words& rule = source_.rule.identity();
  Bytes description = fmt::format("words {} {} {}{}", source_.hex, rule.size(), to_little_endian(rule),
                                  source_.decodes ? "" : " as is");
  while (const std::optional<Block> block = counter.next()) {
    firsts_.push_back(size() + block->words);
    checksums_.push_back(block->checksum);
    longest_ = std::max(longest_, block->longest);
    description += fmt::format(" {} {}{}", block->words, block->checksum, block->has_inner_cr ? " CR" : "");
  }
  source_.is_known_as_sound = true;  // from now on, by the blocks' checksums
  skipped_ = counter.skipped();
  fingerprint_ = checksum(description);
}

std::shared_ptr<const Chunk> WordFile::find(size_t word, bool may_wait) {
  for (const auto& [file, chunk] : recent)
    if (chunk->holds(word) && file == fingerprint_) return chunk;
  const auto wanted = size_t(std::ranges::upper_bound(firsts_, word) - firsts_.begin() - 1);
  if (!reader_ || wanted - reader_->next_number() > 8)
    reader_.emplace(source_, wanted,
                    [firsts = firsts_](size_t number) { return firsts[std::min(number, firsts.size() - 1)]; });
  while (may_wait || reader_->is_ready()) {
    const size_t number = reader_->next_number();
    const std::optional<Block> block = reader_->next();
    if (!block || block->checksum != checksums_[number] || block->chunk->end() != firsts_[number + 1])
      throw Error("{} has changed since the search began", name_of(source_.path));
    if (recent.size() == 3) recent.pop_front();
    recent.emplace_back(fingerprint_, block->chunk);
    if (number == wanted) return block->chunk;
  }
  return nullptr;
}

}  // namespace quern::keyspace
