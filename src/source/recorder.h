// Records a function as a graph, for one length of text. Loops are unrolled. Where the text's bytes decide a branch,
// both ways are taken, and their variables are joined by selection where they meet again.
#pragma once

#include <functional>

#include "graph/word.h"
#include "source/syntax.h"

namespace quern::source {

struct Inputs {
  size_t length;
  std::function<Word(Word index)> text_word;   // little-endian, and zero beyond the end
  std::function<Word(Word index)> table_word;  // of Source::table_words
  Word seed;
};

Word record(const Source& source, const Inputs& inputs);

}  // namespace quern::source
