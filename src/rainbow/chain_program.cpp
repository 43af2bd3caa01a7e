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

// The longer lengths each hold a multiple of base^n texts. So, counted from the first of the longest, and modulo
// their number, a text of length n is still its last n digits: one division serves all lengths.
struct Place {
  ir::Value number, length;
};

// For a text that has at least `shortest` characters.
Place place_of(const Keyspace& keyspace, ir::Value index, u32 shortest) {
  const u32 longest = keyspace.longest();
  const u64 shorter = keyspace.first_of_length(longest), of_longest = keyspace.size() - shorter;
  index = bounded(index, keyspace.size() - 1).word;
  ir::Value length = constant(index.graph(), longest);
  if (shortest == longest) return {index, length};
  for (u32 n = longest; n > shortest; --n)
    length = select(resize(less(index, keyspace.first_of_length(n)), 32), length.like(n - 1), length);
  return {index + select(less(index, shorter), index.like(of_longest - shorter), index.like(0 - shorter)), length};
}

// In a large keyspace the first estimate of a remainder is seldom too great, so a branch can mend it later.
bool reduces_late(const Keyspace& keyspace, Branches branches) {
  return branches == Branches::by_row && keyspace.size() >> 43 != 0 && !std::has_single_bit(keyspace.size());
}

ir::Value reduced(const Keyspace& keyspace, ir::Value index, Branches branches) {
  if (!reduces_late(keyspace, branches)) return index;
  return select(less(index, keyspace.size()), index, index - keyspace.size());
}

// Nearly all texts have one of the two greatest lengths. The top bits of an index tell which may not.
Place place_by_branch(const Keyspace& keyspace, ir::Value index) {
  const u32 usual = std::max(keyspace.shortest(), keyspace.longest() - 1);
  const Place place = place_of(keyspace, index, usual);
  const bool is_late = reduces_late(keyspace, Branches::by_row);
  if (usual == keyspace.shortest() && !is_late) return place;
  const u64 dropped = is_late ? 32 : std::bit_width(keyspace.size() >> 32);
  const u64 first = divide_up(keyspace.first_of_length(usual), u64(1) << dropped), end = keyspace.size() >> dropped;
  const ir::Value top = resize(index >> dropped, 32), is_unusual = less(top.like(end - first - 1), top - first);
  const auto mended = repeat(is_unusual, {index, place.number, place.length}, [&](ir::Value, const auto& carried) {
    const Place own = place_of(keyspace, reduced(keyspace, carried[0], Branches::by_row), keyspace.shortest());
    return std::vector{carried[0], own.number, own.length};
  });
  return {mended[1], keyspace.shortest() == keyspace.longest() ? place.length : mended[2]};
}

hash::SymbolicBytes text_at(const Keyspace& keyspace, Place place) {
  const u32 shortest = keyspace.shortest(), longest = keyspace.longest();
  const u64 base = keyspace.charset().characters.size();
  ir::Bounded rest = bounded(place.number, keyspace.size() - keyspace.first_of_length(longest) - 1);
  std::vector<ir::Value> words(divide_up(longest, 4u));
  for (size_t k = words.size(); k-- > 0;) {
    const ir::Division parts = divide_with_remainder(rest, base * base * base * base);
    words[k] = characters_of(digits_of(parts.remainder, base), keyspace.charset().characters);
    rest = parts.quotient;
  }
  const size_t digits = 4 * words.size();
  const ir::Value length = place.length;
  const hash::SymbolicBytes text(without_first_bytes(words, length.like(digits) - length, digits - shortest), longest);
  return {{length, length.like(longest), shortest, longest}, [text](ir::Value at) { return text.word(at); }};
}

ir::Value next_index(const Keyspace& keyspace, ir::Value index, ir::Value position, Branches branches) {
  const Place place =
      branches == Branches::by_row ? place_by_branch(keyspace, index) : place_of(keyspace, index, keyspace.shortest());
  const hash::SymbolicBytes text = text_at(keyspace, place), no_salt(index.graph(), "");
  const hash::SymbolicBytes digest = keyspace.hash().record({text, widen(text), no_salt, no_salt}).text();
  const ir::Bounded number{joined(digest.word(0), digest.word(1)) + resize(position, 64), ~u64(0)};
  if (reduces_late(keyspace, branches))
    return number.word + resize(estimated_quotient(number, keyspace.size()), 64) * (0 - keyspace.size());
  return resize(divide_with_remainder(number, keyspace.size()).remainder.word, 64);
}

}  // namespace

ir::Program chain_program(const Keyspace& keyspace, Segments segments, Branches branches) {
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
    const ir::Value next = next_index(keyspace, index[0], position + step, branches);
    return std::vector{segments == Segments::counted ? next : select(resize(less(step, left), 64), next, index[0])};
  })[0];
  const ir::Value end = reduced(keyspace, last, branches);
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
  return device.compute_units * (device.is_gpu ? 3.5e11 : 3e10) / double(count_nodes(schedule(program)));
}

}  // namespace quern::rainbow
