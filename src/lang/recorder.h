// Records a function as a graph, for one length of text. Loops are unrolled. Where the text's bytes decide a branch,
// both ways are taken, and their variables are joined by selection where they meet again.
#pragma once

#include <functional>

#include "ir/value.h"
#include "lang/syntax.h"

namespace quern::lang {

using ir::Value;

struct Inputs {
  size_t length;
  std::function<Value(Value index)> text_word;   // little-endian, and zero beyond the end
  std::function<Value(Value index)> table_word;  // of Source::table_words
  Value seed;
  bool is_ascii = false;
};

Value record(const Source& source, const Inputs& inputs);
// One of its functions that reads neither the text nor a table.
Value record_call(const Source& source, std::string_view name, std::vector<Value> arguments);

}  // namespace quern::lang
