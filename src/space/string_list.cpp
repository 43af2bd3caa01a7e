#include "space/string_list.h"

#include "support/error.h"
#include "support/gcrypt.h"
#include "support/lines.h"
#include "support/text.h"

namespace quern {

Bytes StringList::fingerprint() const { return checksum(checksum(bytes_) + to_little_endian(ends_)); }

StringList read_word_list(const Path& path) {
  StringList words;
  for_each_line(read_text(path), [&](std::string_view line, size_t number) {
    if (line.empty()) return;
    const Bytes word = from_printable(line);
    if (word.size() > longest_candidate)
      throw Error("{}, line {}: a word has {} bytes, and the limit is {}", printable(path.string()), number,
                  word.size(), longest_candidate);
    words.add(word);
  });
  if (words.size() == 0) throw Error("{} has no words; it should have one a line", printable(path.string()));
  return words;
}

}  // namespace quern
