#pragma once

#include "base/text.h"
#include "hash/expression.h"
#include "ir/interpreter.h"

namespace quern::test {

// The digest of up to 32 bytes, as the hash's graph computes it.
inline Bytes by_graph(const hash::Hash& hash, const Bytes& given) {
  const Bytes text = hash.reads_utf16 ? to_utf16le(given) : given;
  ir::Program program;
  const hash::SymbolicBytes symbolic(hash::Length::exactly(program.graph, text.size()),
                                     [](ir::Value index) { return load(0, index & 15); });
  for (const ir::Value half : hash.digest(symbolic).halves()) program.next_state.push_back(half.id());
  const Words words = from_little_endian(text + Bytes(64, '\0')),
              constants = hash.constants ? hash.constants() : Words();
  ir::Surroundings at{.tables = {words}};
  at.tables[hash::constants_table] = constants;
  return hash.to_bytes(interpret(program, at)).substr(0, hash.digest_bytes);
}

}  // namespace quern::test
