#include "keyspace/word_list.h"

#include <utility>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"

namespace quern::keyspace {
namespace {

class HeldList final : public WordList {
 public:
  explicit HeldList(std::shared_ptr<const Chunk> only) : only_(std::move(only)) {}

  size_t size() const override { return only_->end(); }
  size_t longest() const override { return only_->words().longest(); }
  Bytes fingerprint() const override {
    if (fingerprint_.empty()) fingerprint_ = only_->words().fingerprint();
    return fingerprint_;
  }
  std::shared_ptr<const Chunk> chunk_at(size_t) override { return only_; }

 private:
  std::shared_ptr<const Chunk> only_;
  mutable Bytes fingerprint_;
};

}  // namespace

StringList read_word_list(const Path& path, Edition edition) {
  StringList words;
  size_t empty_lines = 0;
  for_each_line(read_text(path, edition), [&](std::string_view line, size_t number) {
    if (line.empty() && (edition == Edition::first || ++empty_lines > max_empty_words)) return;
    const Bytes word = from_printable(line);
    if (word.size() > longest_candidate)
      throw Error("{}, line {}: a word has {} bytes, and the limit is {}", name_of(path), number, word.size(),
                  longest_candidate);
    words.add(word);
  });
  if (words.size() == 0) throw Error("{} has no words; it should have one a line", name_of(path));
  return words;
}

Chunk::Chunk(StringList words, size_t first, size_t mask_words)
    : words_(std::move(words)), first_(first), mask_words_(mask_words) {
  whole_ = slot_of(first_, end());
}

Slot Chunk::slot_of(size_t first, size_t last) const {
  if (whole_ && last - first == words_.size()) return whole_;
  const auto masks = std::make_shared<std::vector<Mask>>();
  std::vector<Bytes> open(2 * words_.longest() + 2);
  const auto close = [&](size_t kind) {
    masks->emplace_back().add(0, kind / 2, std::make_shared<Bytes>(std::exchange(open[kind], {})));
  };
  for (size_t i = first; i < last; ++i) {
    const std::string_view word = (*this)[i];
    const size_t kind = 2 * word.size() + (is_ascii(word) ? 0 : 1);
    if (word.empty())
      masks->emplace_back();
    else if ((open[kind] += word).size() == mask_words_ * word.size())
      close(kind);
  }
  for (size_t kind = 0; kind < open.size(); ++kind)
    if (!open[kind].empty()) close(kind);
  return masks;
}

std::shared_ptr<WordList> list_of(std::shared_ptr<const Chunk> only) {
  return std::make_shared<HeldList>(std::move(only));
}

std::shared_ptr<WordList> hold(StringList words) {
  return list_of(std::make_shared<Chunk>(std::move(words), 0, 1 << 14));
}

std::shared_ptr<WordList> hold(WordList& list) {
  StringList words;
  while (words.size() < list.size()) {
    const auto chunk = list.chunk_at(words.size());
    while (chunk->holds(words.size())) words.add((*chunk)[words.size()]);
  }
  return hold(std::move(words));
}

}  // namespace quern::keyspace
