#include "guess/name_model.h"

#include <cmath>

namespace quern::guess {
namespace {

constexpr u64 end_of_word = 256;

std::array<u64, spelling_memory + 1> spelling_contexts(std::string_view so_far) {
  const auto last = [&](size_t letters) {
    return symbol_of(so_far.substr(so_far.size() - std::min(so_far.size(), letters)));
  };
  const u64 of_digits = is_number(so_far) ? so_far.size() : 0;
  if (of_digits != 0) return {of_digits, of_digits, of_digits, 1};
  return {last(3), last(2), last(1), 0};
}

}  // namespace

// A name as tokens: separators, which may be empty, at even places, and words between them.
class NameModel::Reading {
 public:
  Reading(std::string_view text, std::vector<Piece> its_pieces) : name(text), pieces(std::move(its_pieces)) {
    size_t at = 0;
    for (const Piece piece : pieces) {
      tokens.insert(tokens.end(), {name.substr(at, piece.begin - at), piece.in(name)});
      at = piece.end;
    }
    tokens.push_back(name.substr(at));
    for (const std::string_view token : tokens) {
      symbols_.push_back(symbol_of(token));
      outlines_.push_back(is_number(token) ? token.size() : symbols_.back());
    }
    for (const size_t edge : {size_t(0), tokens.size() - 1})
      outlines_[edge] = symbols_[edge] = mixed(symbols_[edge], 0);
  }

  u64 symbol(size_t token) const { return symbols_[token]; }
  Frame frame(size_t first, size_t last) const {
    return {name.substr(0, pieces[first].begin), name.substr(pieces[last].end)};
  }

  // All the tokens on one side, and then fewer and fewer. In those, one number is as good as another.
  std::array<u64, 6> history(size_t token, bool from_right) const {
    u64 all = 0;
    for (size_t i = 1; neighbour(token, i, from_right) < tokens.size(); ++i)
      all = mixed(all, symbols_[neighbour(token, i, from_right)]);
    const auto last = [&](size_t count) { return outline(token, count, from_right); };
    if (token % 2 == 1) return {all, last(6), last(4), last(2), last(1), 1};
    const size_t word = neighbour(token, 1, from_right);
    const u64 sort = word >= tokens.size() ? 0 : is_number(tokens[word]) ? 1 : tokens[word].size() == 1 ? 2 : 3;
    return {all, last(5), last(3), last(1), sort, 0};
  }

  // For a word between what is before `first` and after `last`: both sides at first, and then only one.
  std::array<u64, 5> surroundings(size_t first, size_t last, bool from_right) const {
    const auto both = [&](size_t near, size_t far) {
      return mixed(outline(first, from_right ? far : near, false), outline(last, from_right ? near : far, true));
    };
    return {both(4, 2), both(2, 2), both(2, 1), both(1, 1), 0};
  }

  const std::string_view name;
  const std::vector<Piece> pieces;
  std::vector<std::string_view> tokens;

 private:
  static size_t neighbour(size_t token, size_t distance, bool right) {
    return right ? token + distance : token - distance;
  }

  u64 outline(size_t token, size_t count, bool right) const {
    u64 hash = 0;
    for (size_t i = 1; i <= count && neighbour(token, i, right) < tokens.size(); ++i)
      hash = mixed(hash, outlines_[neighbour(token, i, right)]);
    return hash;
  }

  std::vector<u64> symbols_, outlines_;
};

NameModel::NameModel(const StringList& names, const StringList& dictionary) : splitter_(names) {
  for (size_t i = 0; i < dictionary.size(); ++i)
    if (dictionary_.count(dictionary[i]) == 0) dictionary_.add(dictionary[i]);
  for (size_t i = 0; i < names.size(); ++i) learn(names[i]);
}

void NameModel::learn(std::string_view name) {
  if (const size_t known = names().size(); names_.add(name) != known) return;
  const Reading reading(name, split(name));
  const std::vector<Piece>& pieces = reading.pieces;
  for (size_t token = 0; token < reading.tokens.size(); ++token) {
    const std::string_view text = reading.tokens[token];
    for (const bool from_right : {false, true}) {
      in_order_[from_right].add(reading.history(token, from_right), reading.symbol(token));
      if (token % 2 == 0) continue;
      const size_t news =
          beside_[from_right].add(reading.surroundings(token, token, from_right), reading.symbol(token));
      if (from_right || news < 2 || !words_.add(text)) continue;
      for (size_t i = 0; i <= text.size(); ++i)
        spelling_.add(spelling_contexts(text.substr(0, i)), i < text.size() ? u8(text[i]) : end_of_word);
    }
    if (token % 2 == 0 && token != 0 && token + 1 != reading.tokens.size()) separators_.add(text);
  }
  for (size_t last = 0, first = 0; last < pieces.size(); ++last) {
    if (!pieces[last].is_joined) first = last;
    frames_.add(reading.frame(last, last).key());
    if (first != last && (last + 1 == pieces.size() || !pieces[last + 1].is_joined))
      frames_.add(reading.frame(first, last).key());
  }
  for (size_t i = pieces.size(); i-- > 0 && heads_.add(name.substr(0, pieces[i].begin));) {
  }
  for (size_t i = 0; i < pieces.size() && tails_.add(name.substr(pieces[i].begin)); ++i) {
  }
}

double NameModel::next_letter(std::string_view so_far, std::optional<char> letter) const {
  return spelling_.chance(spelling_contexts(so_far), letter ? u8(*letter) : end_of_word, 1.0 / 257);
}

double NameModel::novelty(std::string_view word) const {
  double spelled = next_letter(word, std::nullopt);
  for (size_t i = 0; i < word.size(); ++i) spelled *= next_letter(word.substr(0, i), word[i]);
  return dictionary_.size() == 0 ? spelled : (spelled + dictionary_.share_of(word)) / 2;
}

Likelihoods NameModel::likelihoods(std::string_view name) const {
  if (name.size() > longest_name) return {};
  const Reading reading(name, split(name));
  const size_t tokens = reading.tokens.size();
  Likelihoods likelihoods = {1, 1, 0};
  std::vector<double> bases;
  for (size_t token = 0; token < tokens; ++token) {
    const std::string_view text = reading.tokens[token];
    bases.push_back(token % 2 == 1 ? novelty(text) : 0.25 * std::pow(1.0 / 128, text.size()));
    for (const bool from_right : {false, true})
      likelihoods[from_right] *=
          in_order_[from_right].chance(reading.history(token, from_right), reading.symbol(token), bases.back());
  }

  // A frame is mostly filled by one word. Of several, the last takes after its right, and the others after their left.
  constexpr std::array by_words = {0.8, 0.17, 0.03};
  for (size_t first = 1; first < tokens; first += 2) {
    double leading = 1;
    for (size_t last = first; last < tokens && last - first < 2 * by_words.size(); last += 2) {
      const auto from = [&](bool right) {
        return beside_[right].chance(reading.surroundings(last, last, right), reading.symbol(last), bases[last]);
      };
      if (const double frame = frames_.share_of(reading.frame(first / 2, last / 2).key()); frame != 0)
        likelihoods[2] += frame * by_words[(last - first) / 2] * leading *
                          (last == first ? (from(false) + from(true)) / 2 : from(true));
      for (const size_t token : {last, last + 1})
        leading *= in_order_[0].chance(reading.history(token, false), reading.symbol(token), bases[token]);
    }
  }
  return likelihoods;
}

}  // namespace quern::guess
