// The words have one length, so a rule moves their bytes alike. A *slice* is one byte of each word. The rule machine
// itself moves the slices' numbers about, and only the functions that look at bytes are written again here, on vectors.
#include "search/lane_rules.h"

#include <algorithm>
#include <cstring>

#include "search/cell_prologue.h"
#include "search/shape.h"

namespace quern::search {
namespace {

using Letters [[gnu::vector_size(16)]] = u8;
using LetterPairs [[gnu::vector_size(16)]] = std::uint16_t;
constexpr u32 letters_in_a_vector = sizeof(Letters);

bool has_any(Letters bytes) { return std::bit_cast<std::array<u64, 2>>(bytes) != std::array<u64, 2>{}; }

Letters flipped_from(u8 first, Letters tested, Letters bytes) { return bytes ^ (Letters(tested - first < 26) & 32); }
Letters lowered(Letters bytes) { return flipped_from('A', bytes, bytes); }
Letters raised(Letters bytes) { return flipped_from('a', bytes, bytes); }
Letters toggled(Letters bytes) { return flipped_from('a', bytes | 32, bytes); }

// For each of the lanes, the word whose bytes these are.
std::array<LetterPairs, 4> words_of(Letters a, Letters b, Letters c, Letters d) {
  const auto zip = [](Letters x, Letters y) {
    return std::array{
        LetterPairs(__builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)),
        LetterPairs(__builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31))};
  };
  const std::array low = zip(a, b), high = zip(c, d);
  return {__builtin_shufflevector(low[0], high[0], 0, 8, 1, 9, 2, 10, 3, 11),
          __builtin_shufflevector(low[0], high[0], 4, 12, 5, 13, 6, 14, 7, 15),
          __builtin_shufflevector(low[1], high[1], 0, 8, 1, 9, 2, 10, 3, 11),
          __builtin_shufflevector(low[1], high[1], 4, 12, 5, 13, 6, 14, 7, 15)};
}

class SlicedWords {
 public:
  SlicedWords(std::span<const u32> scratch, const ir::TableViews& tables, u32 capacity, bool widens)
      : tables_(tables),
        capacity_(capacity),
        widens_(widens),
        word_length_(tables[table::base][base_length]),
        lanes_(u32(scratch.size() / scratch_words(capacity, widens))),
        vectors_(divide_up(lanes_, letters_in_a_vector)),
        slices_(size_t(max_slices) * vectors_) {
    for (u32 lane = 0; lane < lanes_; ++lane) {
      const auto word =
          std::as_bytes(scratch.subspan(lane * scratch_words(capacity, widens) + scratch_text + capacity));
      for (u32 i = 0; i < word_length_; ++i)
        slice(1 + i)[lane / letters_in_a_vector][lane % letters_in_a_vector] = u8(word[i]);
    }
  }

  bool operator()(u32 column, u32* words) {
    length_ = word_length_;
    for (next_slice_ = 1; next_slice_ <= length_; ++next_slice_) text_[next_slice_ - 1] = u8(next_slice_);
    for (const u32* code =
             rule_at(tables_[table::parts].data(), tables_[table::base].data(), tables_[table::rules].data(), column);
         *code != 0; ++code)
      if (next_slice_ + length_ >= max_slices || !apply(*code)) return false;
    std::fill_n(&text_[length_], 4, 0);
    if (widens_ && is_in_any_word([](Letters bytes) { return bytes & 128; })) return false;
    if (widens_) write<2>(words, scratch_wide_length, scratch_text + 2 * capacity_);
    write<1>(words, scratch_length, scratch_text);
    return true;
  }

  static constexpr u32 max_slices = 128;

 private:
  Letters* slice(size_t number) { return &slices_[number * vectors_]; }

  template <class Change>
  void change(u32 first, u32 end, const Change& changed) {
    for (u32 i = first; i < std::min(end, length_); ++i) {
      const Letters* const from = slice(text_[i]);
      std::transform(from, from + vectors_, slice(next_slice_), changed);
      text_[i] = u8(next_slice_++);
    }
  }

  template <class Test>
  bool is_in_any_word(const Test& test) {
    Letters found{};
    for (u32 i = 0; i < length_; ++i)
      for (const Letters bytes : std::span(slice(text_[i]), vectors_)) found |= Letters(test(bytes));
    return has_any(found);
  }

  u32 slice_of_all(u8 byte) {
    std::fill_n(slice(next_slice_), vectors_, Letters{} + byte);
    return next_slice_++;
  }

  // False if the words may go different ways.
  bool apply(u32 function) {
    const auto name = u8(function), n = u8(function >> 8), m = u8(function >> 16);
    const auto move = [&](u32 code) { length_ = move_bytes(code, text_.data(), length_); };
    switch (name) {
      case '$': move(name | slice_of_all(n) << 8); break;
      case 'i':
      case 'o': move((function & 0xffff) | slice_of_all(m) << 16); break;
      case 'l': change(0, length_, [](Letters bytes) { return lowered(bytes); }); break;
      case 'u': change(0, length_, [](Letters bytes) { return raised(bytes); }); break;
      case 't': change(0, length_, [](Letters bytes) { return toggled(bytes); }); break;
      case 's': change(0, length_, [=](Letters bytes) { return bytes ^ (Letters(bytes == n) & u8(n ^ m)); }); break;
      case 'T': change(n, n + 1, toggled); break;
      case 'L': change(n, n + 1, [](Letters bytes) { return bytes + bytes; }); break;
      case 'R': change(n, n + 1, [](Letters bytes) { return bytes >> 1; }); break;
      case '+': change(n, n + 1, [](Letters bytes) { return bytes + 1; }); break;
      case '-': change(n, n + 1, [](Letters bytes) { return bytes - 1; }); break;
      case '@': return !is_in_any_word([=](Letters bytes) { return bytes == n; });
      default:
        if (looks_at_neighbours(name)) return false;
        move(function);
    }
    return true;
  }

  // `scale` is 2 for UTF-16. Slice 0 is all zeros.
  template <u32 scale>
  void write(u32* words, size_t length_at, size_t text_at) {
    const size_t lanes = lanes_, used = divide_up(scale * length_, 4u);
    for (size_t lane = 0; lane < lanes; lane += 4) std::fill_n(words + length_at * lanes + lane, 4, scale * length_);
    for (size_t k = 0; k < used; ++k) {
      const auto byte = [&](size_t i) { return slice(i % scale == 0 ? text_[(4 * k + i) / scale] : 0); };
      const Letters *a = byte(0), *b = byte(1), *c = byte(2), *d = byte(3);
      u32* const out = words + (text_at + k) * lanes;
      for (size_t lane = 0; lane < lanes; lane += letters_in_a_vector) {
        const std::array quarters = words_of(*a++, *b++, *c++, *d++);
#pragma GCC unroll 4
        for (size_t i = 0; i < quarters.size(); ++i)
          if (lane + 4 * i < lanes) std::memcpy(out + lane + 4 * i, &quarters[i], sizeof quarters[i]);
      }
    }
    std::fill(words + (text_at + used) * lanes, words + (text_at + scale * capacity_) * lanes, 0);
  }

  ir::TableViews tables_;
  u32 capacity_;
  bool widens_;
  u32 word_length_, lanes_, vectors_;  // there are 4 lanes, or a multiple
  std::vector<Letters> slices_;
  std::array<u8, longest_word + 4> text_{};  // a slice's number for each byte
  u32 length_ = 0, next_slice_ = 0;
};

}  // namespace

ir::Prologue::AllLanes rules_for_lanes(std::span<const u32> scratch, const ir::TableViews& tables, u32 capacity,
                                       bool widens) {
  if (tables[table::base][base_length] >= SlicedWords::max_slices) return nullptr;
  return SlicedWords(scratch, tables, capacity, widens);
}

}  // namespace quern::search
