#include "rainbow/chain_program.h"

#include "ir/division.h"
#include "ir/passes.h"

namespace quern::rainbow {
namespace {

constexpr size_t segments_table = 0, characters_table = 1;
constexpr u64 each_byte = 0x01010101;

ir::Value joined(ir::Value low, ir::Value high) { return resize(high, 64) << 32 | resize(low, 64); }

// The four digits of a number, one a byte, with the highest first. Digit k is quotient k less `base` times the next
// one, so the word is a sum of multiples of the quotients.
ir::Value digits_of(ir::Bounded number, u64 base) {
  ir::Value digits = number.word << 24;
  for (int shift = 16; shift >= 0; shift -= 8) {
    number = divide_with_remainder(number, base).quotient;
    digits = digits + number.word * ((1 - 256 * base) << shift);
  }
  return digits;
}

// Most charsets are a few runs of neighbouring bytes. Adding to a digit sets its top bit from some run on.
ir::Value characters_of(ir::Value digits, std::string_view characters) {
  std::vector<size_t> jumps;
  for (size_t k = 1; k < characters.size(); ++k)
    if (u8(characters[k]) != u8(characters[k - 1]) + 1) jumps.push_back(k);
  if (jumps.size() > (characters.size() <= 128 ? 4 : 0)) {
    ir::Value word = digits.like(0);
    for (u64 shift = 0; shift < 32; shift += 8) word = word ^ load(characters_table, digits >> shift & 0xff) << shift;
    return word;
  }
  ir::Value word = digits + u8(characters[0]) * each_byte;
  for (const size_t k : jumps)
    word = word +
           ((digits + (0x80 - k) * each_byte) >> 7 & each_byte) * (u64(u8(characters[k])) - u8(characters[k - 1]) - 1);
  return word;
}

std::vector<ir::Value> without_first_bytes(std::vector<ir::Value> words, ir::Value count, size_t maximum) {
  const auto word = [&](size_t k) { return k < words.size() ? words[k] : count.like(0); };
  if (words.size() == 2) {
    const ir::Value both = joined(words[0], words[1]) >> resize(count << 3, 64);
    return {resize(both, 32), resize(both >> 32, 32)};
  }
  for (size_t jump = 1; 4 * jump <= maximum; jump *= 2)
    for (size_t k = 0; k < words.size(); ++k) words[k] = select(count & 4 * jump, word(k + jump), words[k]);
  for (size_t k = 0; k < words.size(); ++k)
    words[k] = resize(joined(words[k], word(k + 1)) >> resize((count & 3) << 3, 64), 32);
  return words;
}

ir::Value reduced(const Keyspace& keyspace, ir::Value index) {
  return reduces_late(keyspace) ? select(less(index, keyspace.size()), index, index - keyspace.size()) : index;
}

// A text, its length, and the text again with the first byte of a hash's padding.
struct Text {
  ir::Value length;
  std::vector<ir::Value> words, padded;
};

// For a text that has at least `shortest` characters. The longer lengths each hold a multiple of base^n texts. So,
// counted from the first text that is one short of the longest, a text of length n is still its last n digits: one
// division serves all lengths. The longest have a first digit that is one too great, and the others have 0 there.
Text text_at(const Keyspace& keyspace, ir::Value index, u32 shortest) {
  const u32 longest = keyspace.longest();
  const u64 base = keyspace.charset().characters.size();
  const u64 origin = keyspace.first_of_length(std::max(shortest, longest - 1));
  index = bounded(index, keyspace.size() - 1).word;
  ir::Value number = index - origin, length = constant(index.graph(), longest);
  if (shortest + 1 < longest)
    number = select(less(index, origin), number + (keyspace.first_of_length(longest) - origin), number);

  ir::Bounded rest = bounded(number, keyspace.size() - origin - 1);
  std::vector<ir::Value> words(divide_up(longest, 4u));
  for (size_t k = words.size(); --k > 0;) {
    const ir::Division parts = divide_with_remainder(rest, base * base * base * base);
    words[k] = characters_of(digits_of(parts.remainder, base), keyspace.charset().characters);
    rest = parts.quotient;
  }
  if (shortest < longest) {
    const u64 first_digit = (rest.maximum + 1) / (base + 1);
    const ir::Value is_shorter = less(rest.word, first_digit);
    rest = bounded(select(is_shorter, rest.word, rest.word - first_digit), rest.maximum - first_digit);
    length = select(resize(is_shorter, 32), length - 1, length);
  }
  words[0] = characters_of(digits_of(rest, base), keyspace.charset().characters);
  for (u32 n = longest - 1; n > shortest; --n)
    length = select(resize(less(index, keyspace.first_of_length(n)), 32), length.like(n - 1), length);

  const size_t digits = 4 * words.size();
  const auto cut = [&] { return without_first_bytes(words, length.like(digits) - length, digits - shortest); };
  Text text{length, cut(), {}};
  words.push_back(length.like(hash::SymbolicBytes::first_padding_byte));
  text.padded = cut();
  return text;
}

// Nearly all indices are below the keyspace's size, and have one of the two greatest lengths. A branch takes the
// others.
hash::SymbolicBytes text_by_branch(const Keyspace& keyspace, ir::Value index) {
  const u32 shortest = keyspace.shortest(), longest = keyspace.longest(), usual = std::max(shortest, longest - 1);
  Text text = text_at(keyspace, index, usual);
  if (usual != shortest || reduces_late(keyspace)) {
    const u64 first = keyspace.first_of_length(usual);
    const u64 dropped = reduces_late(keyspace) ? 32 : std::bit_width(keyspace.size() >> 32);
    const ir::Value top = resize((index - first) >> dropped, 32);
    const auto listed = [&](const Text& one) {
      std::vector<ir::Value> all = {index, one.length};
      for (const auto* words : {&one.words, &one.padded}) all.insert(all.end(), words->begin(), words->end());
      return all;
    };
    const std::vector<ir::Value> mended =
        repeat(less(top.like(((keyspace.size() - first) >> dropped) - 1), top), listed(text),
               [&](ir::Value, const auto& carried) {
                 return listed(text_at(keyspace, reduced(keyspace, carried[0]), shortest));
               });
    if (shortest != longest) text.length = mended[1];
    const auto end_of_words = mended.end() - std::ssize(text.padded);
    text.words.assign(mended.begin() + 2, end_of_words);
    text.padded.assign(end_of_words, mended.end());
  }
  const auto reader = [](const hash::SymbolicBytes& bytes) { return [bytes](ir::Value at) { return bytes.word(at); }; };
  hash::SymbolicBytes bytes({text.length, text.length.like(longest), shortest, longest}, reader({text.words, longest}));
  bytes.padded = reader({text.padded, longest + 1});
  return bytes;
}

ir::Value next_index(const Keyspace& keyspace, ir::Value index, ir::Value position) {
  const hash::SymbolicBytes text = text_by_branch(keyspace, index), no_salt(index.graph(), "");
  const hash::SymbolicBytes digest = keyspace.hash().record({text, widen(text), no_salt, no_salt}).text();
  const ir::Bounded number{joined(digest.word(0), digest.word(1)) + resize(position, 64), ~u64(0)};
  if (reduces_late(keyspace))
    return number.word + resize(estimated_quotient(number, keyspace.size()), 64) * (0 - keyspace.size());
  return resize(divide_with_remainder(number, keyspace.size()).remainder.word, 64);
}

}  // namespace

bool reduces_late(const Keyspace& keyspace) {
  return keyspace.size() >> 43 != 0 && !std::has_single_bit(keyspace.size());
}

ir::Program chain_program(const Keyspace& keyspace, Segments segments) {
  ir::Program program;
  program.has_many_rows = segments == Segments::counted;
  ir::Graph& graph = program.graph;
  const ir::Value steps = input(graph, 0), taken = input(graph, 1), row = row_index(graph);
  const auto of_segment = [&](size_t k) {
    return segments == Segments::listed ? load(segments_table, row * 4 + k) : input(graph, 2 + k);
  };
  const ir::Value start =
      joined(of_segment(0), of_segment(1)) + resize(segments == Segments::counted ? row : row.like(0), 64);
  const ir::Value first = select(resize(taken, 64), joined(state(graph, 0), state(graph, 1)), start);
  const ir::Value position = of_segment(2) + taken,
                  left = select(less(taken, of_segment(3)), of_segment(3) - taken, row.like(0));
  const ir::Value last = repeat(steps, {first}, [&](ir::Value step, std::vector<ir::Value> index) {
    const ir::Value next = next_index(keyspace, index[0], position + step);
    return std::vector{segments == Segments::counted ? next : select(resize(less(step, left), 64), next, index[0])};
  })[0];
  const ir::Value end = reduced(keyspace, last);
  program.next_state = {resize(end, 32).id(), resize(end >> 32, 32).id()};
  return program;
}

Words segment_table(std::span<const ChainSegment> segments) {
  Words words;
  words.reserve(4 * segments.size());
  for (const ChainSegment& segment : segments)
    words.insert(words.end(), {u32(segment.index), u32(segment.index >> 32), segment.position, segment.steps});
  return words;
}

device::Launch chain_launch(const Keyspace& keyspace) {
  Words characters(256);
  for (size_t k = 0; const char c : keyspace.charset().characters) characters[k++] = u8(c);
  device::Launch launch;
  launch.tables[characters_table] = std::make_shared<Words>(std::move(characters));
  launch.tables[hash::constants_table] = keyspace.hash().constants();
  return launch;
}

Words chain_inputs(ChainSegment first, u32 taken, u32 steps) {
  return {steps, taken, u32(first.index), u32(first.index >> 32), first.position, first.steps};
}

// Nodes a second, as measured with MD5, NTLM and SHA-1 on an H100's multiprocessor and on a Zen 3 core.
double expected_steps_a_second(const Keyspace& keyspace, const gpu::DeviceInfo& device) {
  const ir::Program program = optimize(chain_program(keyspace, Segments::counted), {.wide = ir::Wide::nothing});
  size_t nodes = 0;
  for (const ir::Section& section : schedule(program))
    for (const ir::Section& part : section.body)
      if (!part.is_loop() || !program.graph.differs_by_row(part.counter)) nodes += nodes_of(part).size();
  return device.compute_units * (device.is_gpu ? 3.5e11 : 3e10) / double(nodes);
}

}  // namespace quern::rainbow
