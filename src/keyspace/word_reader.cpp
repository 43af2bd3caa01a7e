#include "keyspace/word_reader.h"

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <deque>

#include "base/background.h"
#include "base/executor.h"
#include "base/gcrypt.h"
#include "base/in_parallel.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "keyspace/rule_machine.h"

namespace quern::keyspace {
namespace {

// Chunks are part of the enumeration order. This size gives a GPU some 50,000 words of each common length.
constexpr size_t block_bytes = 4 << 20;

class BlockMaker {
 public:
  BlockMaker(const WordSource& source, std::optional<size_t> first_word)
      : source_(source),
        first_word_(first_word),
        has_rule_(!source.rule.identity().empty()),
        is_plain_(!has_rule_ && !source.hex) {}

  void add(std::string_view word) {
    ++block.lines;
    if (is_plain_ && word.size() - 1 < longest_word && word[0] != '$') return keep(word);
    add_unusual(word);
  }

  void reserve(size_t bytes) { words_.reserve(first_word_ ? bytes : 0); }

  Block finish() {
    if (first_word_) block.chunk = std::make_shared<Chunk>(std::move(words_), *first_word_);
    return std::move(block);
  }

  Block block;

 private:
  void add_unusual(std::string_view word) {
    if (word.empty() && source_.edition == Edition::first) return;
    bool is_readable = true;
    if (source_.hex) {
      const std::optional<Bytes> bytes = from_hex(word);
      is_readable = bytes.has_value();
      word = changed_ = bytes.value_or("");
    } else if (!word.empty() && word[0] == '$' && source_.decodes) {
      word = changed_ = from_printable(word);
    }
    if (!is_readable || word.size() > longest_word) {
      if (block.skipped.lines++ == 0) block.skipped.first_line = block.lines;
      return;
    }
    if (has_rule_) {
      if (!source_.rule.apply(changed_ = Bytes(word))) return;
      word = changed_;
    }
    if (word.empty() && source_.edition == Edition::current && ++empty_words_ > max_empty_words) return;
    keep(word);
  }

  void keep(std::string_view word) {
    ++block.words;
    block.longest = std::max(block.longest, word.size());
    if (first_word_) words_.add(word);
  }

  const WordSource& source_;
  std::optional<size_t> first_word_;
  bool has_rule_, is_plain_;
  size_t empty_words_ = 0;
  StringList words_;
  Bytes changed_;
};

Block parse(Bytes text, const WordSource& source, std::optional<size_t> first_word) {
  static const int crc = gcrypt_algorithm("CRC32");
  BlockMaker maker(source, first_word);
  maker.reserve(text.size());
  Block& block = maker.block;
  block.checksum = gcrypt_digest(crc, text);
  if (source.edition == Edition::first) std::ranges::replace(text, '\r', '\n');
  const bool has_zeros = text.find('\0') != Bytes::npos, has_crs = !first_word && text.find('\r') != Bytes::npos;
  for_each_line(text, [&](std::string_view line, size_t) {
    maker.add(line);
    if (has_crs) block.has_inner_cr |= line.find('\r') != std::string_view::npos;
    if (has_zeros && line.size() > 2 && 3 * size_t(std::ranges::count(line, '\0')) > line.size())
      ++block.skipped.zero_lines;
  });
  return maker.finish();
}

}  // namespace

// Shared with the reading thread, which may be stuck in a pipe for good.
struct WordReader::Queue {
  void read(const WordSource& source, size_t first_block, const FirstWord& first_word) {
    TextStream stream(source.path, source.edition, !source.is_known_as_sound);
    for (size_t number = 0; wait_for_room(); ++number) {
      Bytes text = stream.next_lines(block_bytes);
      if (text.empty()) return;
      if (number < first_block) continue;
      const std::lock_guard lock(mutex);
      blocks.emplace_back([text = std::move(text), source, first = first_word(number)]() mutable {
        return parse(std::move(text), source, first);
      });
      changed.notify_all();
    }
  }

  bool wait_for_room() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_closed || blocks.size() < blocks_ahead; });
    return !is_closed;
  }

  void close(std::exception_ptr reason) {
    const std::lock_guard lock(mutex);
    is_closed = true;
    failure = std::move(reason);
    changed.notify_all();
  }

  const size_t blocks_ahead = std::max<size_t>(3, host_threads());
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Background<Block>> blocks;
  bool is_closed = false;
  std::exception_ptr failure;
};

WordReader::WordReader(const WordSource& source, size_t first_block, FirstWord first_word)
    : queue_(std::make_shared<Queue>()), source_(source), next_number_(first_block) {
  if (source.next_word) return;
  reading_.emplace([queue = queue_, source, first_block, first_word = std::move(first_word)] {
    try {
      queue->read(source, first_block, first_word);
      queue->close(nullptr);
    } catch (...) {
      queue->close(std::current_exception());
    }
  });
}

WordReader::~WordReader() { queue_->close(nullptr); }

bool WordReader::is_ready() const {
  if (source_.next_word) return true;
  const std::lock_guard lock(queue_->mutex);
  return queue_->blocks.empty() ? queue_->is_closed : queue_->blocks.front().is_ready();
}

// A block is what comes in a short time, since the job waits meanwhile.
std::optional<Block> WordReader::next_from_caller() {
  const auto milliseconds = [] {  // the exact clock would take longer than a word
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
  };
  const auto deadline = milliseconds() + 20;
  BlockMaker maker(source_, 0);
  for (size_t bytes = 0; !queue_->is_closed && bytes < block_bytes;) {
    std::string word;
    if ((queue_->is_closed = !source_.next_word(word))) break;
    maker.add(word);
    bytes += word.size() + 1;
    if (milliseconds() > deadline) break;
  }
  return maker.block.lines != 0 ? std::optional(maker.finish()) : std::nullopt;
}

std::optional<Block> WordReader::next_from_file() {
  poll_caller();
  std::unique_lock lock(queue_->mutex);
  queue_->changed.wait(lock, [&] { return queue_->is_closed || !queue_->blocks.empty(); });
  if (queue_->blocks.empty() && queue_->failure) std::rethrow_exception(queue_->failure);
  if (queue_->blocks.empty()) return std::nullopt;
  const Background<Block> parsed = std::move(queue_->blocks.front());
  queue_->blocks.pop_front();
  queue_->changed.notify_all();
  lock.unlock();
  return parsed.get();
}

std::optional<Block> WordReader::next() {
  std::optional<Block> block = source_.next_word ? next_from_caller() : next_from_file();
  if (!block) return block;
  if (skipped_.lines == 0) skipped_.first_line = lines_ + block->skipped.first_line;
  skipped_.lines += block->skipped.lines;
  skipped_.zero_lines += block->skipped.zero_lines;
  lines_ += block->lines;
  ++next_number_;
  return block;
}

}  // namespace quern::keyspace
