#include "pow/difficulty.h"

#include <algorithm>
#include <cmath>

#include "base/big.h"
#include "base/error.h"
#include "base/text.h"

namespace quern::pow {
namespace {

u32 word_of(std::string_view digest, size_t index) {
  return __builtin_bswap32(from_little_endian(digest.substr(4 * index, 4))[0]);
}

// The score is the bits in which some words of the shown digest differ from given ones.
struct Difference final : search::Goal {
  struct Test {
    size_t word;
    u32 mask, value;
  };

  std::string kernel_key() const override {
    std::string key = reversed ? "reversed words" : "words";
    for (const Test& test : tests) key += fmt::format(" {}", test.word);
    return key;
  }

  void record(ir::Program& program, const hash::Digest& digest) const override {
    const hash::SymbolicBytes bytes = digest.text();
    ir::Value score = constant(program.graph, 0);
    for (size_t i = 0; i < tests.size(); ++i) {
      const ir::Value word =
          reversed ? bytes.word(bytes.length().longest / 4 - 1 - tests[i].word) : byte_swap(bytes.word(tests[i].word));
      score = score | ((word ^ input(program.graph, 2 * i)) & input(program.graph, 2 * i + 1));
    }
    program.score = score.id();
  }

  void aim(device::Launch& launch) const override {
    for (const Test& test : tests) launch.inputs.insert(launch.inputs.end(), {test.value, test.mask});
    launch.bound = bound;
    launch.improving = launch.keeps_ties = improving;  // a tie may still be lower in its later words
  }

  std::shared_ptr<const search::Goal> met_by(const Bytes& digest, std::mt19937_64&) const override {
    const auto planted = std::make_shared<Difference>(*this);
    for (Test& test : planted->tests) test = {test.word, ~0u, shown_word(digest, test.word)};
    planted->bound = 1;
    return planted;
  }

  std::optional<u32> score_of(const Bytes& digest) const override {
    u32 score = 0;
    for (const Test& test : tests) score |= (shown_word(digest, test.word) ^ test.value) & test.mask;
    return score;
  }

  u32 shown_word(const Bytes& digest, size_t index) const {
    return word_of(reversed ? Bytes(digest.rbegin(), digest.rend()) : digest, index);
  }

  std::vector<Test> tests;
  u32 bound = 1;
  bool reversed = false, improving = false;
};

}  // namespace

void Difficulty::ask_bit(size_t from_top, bool value) {
  const char bit = char(0x80 >> from_top % 8);
  char &mask = mask_[from_top / 8], &known = value_[from_top / 8];
  if ((mask & bit) != 0 && ((known & bit) != 0) != value)
    throw Error("the goals contradict each other in hex digit {}", from_top / 4 + 1);
  mask |= bit;
  if (value) known |= bit;
}

void Difficulty::ask_zeros(size_t bits, bool at_end) {
  if (bits > 8 * mask_.size()) throw Error("{} bits are asked for, but a digest has only {}", bits, 8 * mask_.size());
  for (size_t i = 0; i < bits; ++i) ask_bit(at_end ? 8 * mask_.size() - 1 - i : i, false);
  is_open_ = false;
}

void Difficulty::ask_digits(std::string_view hex, bool at_end) {
  std::string digits = ascii_lower(trim_spaces(hex));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  if (digits.empty() || digits.find_first_not_of("0123456789abcdef_") != std::string::npos)
    throw Error("'{:.130}' is not hex; use 0-9 and a-f, or _ for any digit", printable(hex));
  if (digits.size() > 2 * mask_.size())
    throw Error("'{:.130}' has {} hex digits, but a digest has only {}; shorten it", digits, digits.size(),
                2 * mask_.size());
  const size_t first = at_end ? 8 * mask_.size() - 4 * digits.size() : 0;
  for (size_t bit = 0; bit < 4 * digits.size(); ++bit)
    if (const size_t digit = std::string_view("0123456789abcdef_").find(digits[bit / 4]); digit < 16)
      ask_bit(first + bit, (digit >> (3 - bit % 4) & 1) != 0);
  is_open_ = false;
}

void Difficulty::ask_prefix(std::string_view hex) { ask_digits(hex, false); }
void Difficulty::ask_ending(std::string_view hex) { ask_digits(hex, true); }

void Difficulty::ask_at_most(Bytes ceiling) {
  ceiling_ = std::move(ceiling);
  is_open_ = false;
}

Bytes Difficulty::shown(Bytes digest) const {
  if (reversed_) std::ranges::reverse(digest);
  return digest;
}

bool Difficulty::is_met_by(std::string_view digest) const {
  for (size_t i = 0; i < mask_.size(); ++i)
    if ((digest[i] & mask_[i]) != value_[i]) return false;
  return !ceiling_ || digest <= *ceiling_;
}

double Difficulty::expected_tries() const {
  if (ceiling_) return std::ldexp(1, int(8 * mask_.size())) / (Big(to_hex(*ceiling_), 16).get_d() + 1);
  int bits = 0;
  for (const char byte : mask_) bits += std::popcount(u8(byte));
  return std::ldexp(1, bits);
}

Bytes Difficulty::fingerprint() const {
  return is_open_ ? "lowest"
                  : fmt::format("{} {} {} {}", to_hex(mask_), to_hex(value_), to_hex(ceiling_.value_or("")), reversed_);
}

std::shared_ptr<const search::Goal> Difficulty::goal(const std::optional<Bytes>& best) const {
  const auto goal = std::make_shared<Difference>();
  goal->reversed = reversed_;
  if (is_open_ || ceiling_) {
    // Without its lowest bit, the word leaves room for a bound above it.
    const std::optional<Bytes>& highest = is_open_ ? best : ceiling_;
    const u32 top = highest ? word_of(*highest, 0) : ~0u;
    goal->tests = {{0, top == ~0u ? ~1u : ~0u, 0}};
    goal->bound = top == ~0u ? top : top + 1;
    goal->improving = is_open_;
    return goal;
  }
  for (size_t word = 0; 4 * word < mask_.size(); ++word)
    goal->tests.push_back({word, word_of(mask_, word), word_of(value_, word)});
  std::ranges::stable_sort(goal->tests, std::greater(),
                           [](const Difference::Test& test) { return std::popcount(test.mask); });
  size_t kept = 1;
  for (int bits = std::popcount(goal->tests[0].mask);
       bits < 28 && kept < goal->tests.size() && goal->tests[kept].mask != 0; ++kept)
    bits += std::popcount(goal->tests[kept].mask);
  goal->tests.resize(kept);
  return goal;
}

u32 leading_zeros(std::string_view digest) {
  const size_t first = std::min(digest.find_first_not_of('\0'), digest.size() - 1);
  return u32(8 * first) + u32(std::countl_zero(u8(digest[first])));
}

u32 trailing_zeros(std::string_view digest) {
  const size_t found = digest.find_last_not_of('\0'), last = found == std::string_view::npos ? 0 : found;
  return u32(8 * (digest.size() - 1 - last)) + u32(std::countr_zero(u8(digest[last])));
}

}  // namespace quern::pow
