#include "keyspace/sentences.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/gcrypt.h"
#include "base/lines.h"
#include "base/text.h"

namespace quern::keyspace {
namespace {

bool is_suffix_character(char c) { return c >= 33 && c <= 126; }

// One mask for the words that have letters in the same places. The largest comes first.
std::vector<Mask> word_masks(const std::vector<std::string>& dictionary) {
  std::map<std::string, Bytes> by_letters;
  for (const std::string& word : dictionary) {
    std::string letters = word;
    for (char& c : letters) c = c >= 'a' && c <= 'z' ? 'a' : '.';
    by_letters[letters] += word;
  }
  const auto either_case = std::make_shared<Bytes>(Bytes{0, 'a' ^ 'A'});
  std::vector<Mask> masks;
  for (const auto& [letters, words] : by_letters) {
    Mask& mask = masks.emplace_back();
    mask.add(0, letters.size(), std::make_shared<Bytes>(words));
    for (size_t i = 0; i < letters.size(); ++i)
      if (letters[i] == 'a') mask.add(i, 1, either_case);
  }
  std::ranges::stable_sort(masks, std::greater(), &Mask::count);
  return masks;
}

// The longest comes first.
std::vector<Mask> suffix_masks(size_t longest) {
  const auto characters = std::make_shared<Bytes>();
  for (char c = 33; is_suffix_character(c); ++c) *characters += c;
  std::vector<Mask> masks(1);
  for (Mask mask{" "}; mask.base.size() <= longest;) {
    mask.add(mask.base.size(), 1, characters);
    masks.push_back(mask);
  }
  std::ranges::reverse(masks);
  return masks;
}

// Roughly the rounds that a candidate costs when its last two bytes vary fastest. Rounds before those bytes are
// shared, so the best length leaves just room for the padding. A lone block cannot share its schedule.
size_t rounds_for(size_t length) {
  constexpr size_t block_bytes = 64, shortest_padding = 9;
  const size_t blocks = divide_up(length + shortest_padding, block_bytes), varying = length < 2 ? 0 : length - 2;
  const size_t rounds = 80 * (blocks - varying / block_bytes) - varying % block_bytes / 4;
  return varying < block_bytes ? rounds + 24 : rounds;
}

// A way to start a sentence: which mask each word comes from, and the bits of choice in them.
struct Opening {
  std::vector<size_t> masks;
  size_t bits = 0;
};

// The words of the first mask: enough choice to last for years, then the cheapest length, then the shortest.
std::vector<size_t> choose_first_words(const std::vector<Mask>& masks, const SentenceRules& rules) {
  std::map<size_t, size_t> largest_of_length;
  for (size_t i = 0; i < masks.size(); ++i) largest_of_length.emplace(masks[i].base.size(), i);
  while (largest_of_length.size() > 32) largest_of_length.erase(std::prev(largest_of_length.end()));

  // By the length of the whole entry.
  std::map<size_t, Opening> openings = {{rules.words - 1 + (rules.suffix == 0 ? 0 : 1 + rules.suffix), {}}};
  for (size_t word = 0; word < rules.words; ++word) {
    std::map<size_t, Opening> longer;
    for (const auto& [length, opening] : openings) {
      for (const auto& [word_length, mask] : largest_of_length) {
        const size_t bits = opening.bits + mpz_sizeinbase(masks[mask].count.get_mpz_t(), 2) - 1;
        Opening& best = longer[length + word_length];
        if (!best.masks.empty() && best.bits >= bits) continue;
        best = {opening.masks, bits};
        best.masks.push_back(mask);
      }
    }
    while (longer.size() > 512) longer.erase(std::prev(longer.end()));
    openings = std::move(longer);
  }
  const auto shortfall_and_cost = [&](const auto& entry) {
    return std::pair(70 - std::min<size_t>(70, entry.second.bits + 6 * rules.suffix), rounds_for(entry.first));
  };
  return std::ranges::min_element(openings, {}, shortfall_and_cost)->second.masks;
}

std::vector<Slot> sentence_slots(const SentenceRules& rules) {
  const size_t longest_word = std::ranges::max(rules.dictionary, {}, &std::string::size).size();
  if (const size_t longest = rules.words * (longest_word + 1) + rules.suffix; longest > longest_candidate)
    throw Error("{} words of up to {} bytes make entries of {} bytes, and the limit is {}", rules.words, longest_word,
                longest, longest_candidate);
  const std::vector<Mask> masks = word_masks(rules.dictionary);
  const Slot space = std::make_shared<std::vector<Mask>>(1, Mask{" "});
  std::map<size_t, Slot> starting_with;
  std::vector<Slot> slots;
  for (const size_t first : choose_first_words(masks, rules)) {
    if (!starting_with.contains(first)) {
      const auto ordered = std::make_shared<std::vector<Mask>>(masks);
      const auto place = ordered->begin() + std::ptrdiff_t(first);
      std::rotate(ordered->begin(), place, place + 1);
      starting_with[first] = ordered;
    }
    slots.insert(slots.end(), {starting_with[first], space});
  }
  slots.back() = std::make_shared<std::vector<Mask>>(suffix_masks(rules.suffix));
  return slots;
}

}  // namespace

std::optional<std::string> SentenceRules::objection(std::string_view entry) const {
  const std::vector<std::string_view> fields = split(entry, ' ');
  if (std::ranges::any_of(fields, &std::string_view::empty)) return "its parts must be joined by single spaces";
  if (fields.size() != words && (fields.size() != words + 1 || suffix == 0))
    return fmt::format("it has {} parts, where there should be {} words{}", fields.size(), words,
                       suffix == 0 ? "" : " and perhaps a suffix");
  for (size_t i = 0; i < words; ++i)
    if (!std::ranges::binary_search(dictionary, ascii_lower(fields[i])))
      return fmt::format("'{}' is not in the dictionary", printable(fields[i]));
  if (fields.size() > words &&
      (fields.back().size() > suffix || !std::ranges::all_of(fields.back(), is_suffix_character)))
    return fmt::format("the suffix '{}' must be at most {} characters from ASCII 33 to 126", printable(fields.back()),
                       suffix);
  return std::nullopt;
}

std::vector<std::string> read_dictionary(const Path& path) {
  std::vector<std::string> words;
  for_each_line(read_text(path), [&](std::string_view line, size_t number) {
    const std::string_view word = trim_spaces(line);
    if (word.find_first_of(" \t") != std::string_view::npos)
      throw Error("{}, line {}: '{:.60}' has a space in it; put one word on each line", printable(path.string()),
                  number, printable(word));
    if (!word.empty()) words.push_back(ascii_lower(word));
  });
  if (words.empty()) throw Error("{} has no words; it should have one a line", printable(path.string()));
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

SentenceSpace::SentenceSpace(const SentenceRules& rules)
    : product_(sentence_slots(rules)),
      fingerprint_(
          checksum(fmt::format("sentences {} {} {}", rules.words, rules.suffix, fmt::join(rules.dictionary, " ")))) {}

}  // namespace quern::keyspace
