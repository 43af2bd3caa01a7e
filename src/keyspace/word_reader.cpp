#include "keyspace/word_reader.h"

#include <condition_variable>
#include <deque>

#include "base/background.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "keyspace/rule_machine.h"
#include "keyspace/rules.h"

namespace quern::keyspace {
namespace {

// Chunks are part of the walk order. This size gives a GPU some 50,000 words of each common length.
constexpr size_t block_bytes = 4 << 20;
constexpr size_t blocks_ahead = 3;

Block parse(const Bytes& text, const WordSource& source, std::optional<size_t> first_word) {
  static const int crc = gcrypt_algorithm("CRC32");
  Block block{.checksum = gcrypt_digest(crc, text)};
  StringList words;
  Bytes changed;
  for_each_line(text, [&](std::string_view word, size_t number) {
    block.lines = number;
    if (word.empty()) return;
    bool is_readable = true;
    if (source.hex) is_readable = from_hex(word).has_value();
    if (source.hex || word[0] == '$' || !source.rule.empty())
      word = changed = source.hex ? from_hex(word).value_or("") : from_printable(word);
    if (!is_readable || word.size() > longest_word) {
      if (block.skipped.lines++ == 0) block.skipped.first_line = number;
      return;
    }
    if (!source.rule.empty()) {
      if (!apply_rule_or_reject(source.rule, changed)) return;
      word = changed;
    }
    ++block.words;
    block.longest = std::max(block.longest, word.size());
    if (first_word) words.add(word);
  });
  if (first_word) block.chunk = std::make_shared<Chunk>(std::move(words), *first_word);
  return block;
}

}  // namespace

// Shared with the reading thread, which may be stuck in a pipe for good.
struct WordReader::Queue {
  void read(const WordSource& source, size_t first_block, const FirstWord& first_word) {
    TextStream stream(source.path);
    for (size_t number = 0; wait_for_room(); ++number) {
      Bytes text = stream.next_lines(block_bytes);
      if (text.empty()) return;
      if (number < first_block) continue;
      const std::lock_guard lock(mutex);
      blocks.emplace_back(
          [text = std::move(text), source, first = first_word(number)] { return parse(text, source, first); });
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

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Background<Block>> blocks;
  bool is_closed = false;
  std::exception_ptr failure;
};

WordReader::WordReader(const WordSource& source, size_t first_block, FirstWord first_word)
    : queue_(std::make_shared<Queue>()), next_number_(first_block) {
  std::thread([queue = queue_, source, first_block, first_word = std::move(first_word)] {
    try {
      queue->read(source, first_block, first_word);
      queue->close(nullptr);
    } catch (...) {
      queue->close(std::current_exception());
    }
  }).detach();
}

WordReader::~WordReader() { queue_->close(nullptr); }

bool WordReader::is_ready() const {
  const std::lock_guard lock(queue_->mutex);
  return queue_->blocks.empty() ? queue_->is_closed : queue_->blocks.front().is_ready();
}

std::optional<Block> WordReader::next() {
  std::unique_lock lock(queue_->mutex);
  queue_->changed.wait(lock, [&] { return queue_->is_closed || !queue_->blocks.empty(); });
  if (queue_->blocks.empty() && queue_->failure) std::rethrow_exception(queue_->failure);
  if (queue_->blocks.empty()) return std::nullopt;
  const Background<Block> parsed = std::move(queue_->blocks.front());
  queue_->blocks.pop_front();
  queue_->changed.notify_all();
  lock.unlock();

  Block block = parsed.get();
  if (skipped_.lines == 0) skipped_.first_line = lines_ + block.skipped.first_line;
  skipped_.lines += block.skipped.lines;
  lines_ += block.lines;
  ++next_number_;
  return block;
}

}  // namespace quern::keyspace
