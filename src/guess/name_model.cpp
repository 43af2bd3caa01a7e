#include "guess/name_model.h"

#include <cmath>
#include <numeric>

namespace quern::guess {

// A name as tokens: separators, which may be empty, at even places, and words between them.
class NameModel::Reading {
 public:
  Reading(std::string_view text, std::vector<Piece> its_pieces, bool ignores_case)
      : name(text), pieces(std::move(its_pieces)) {
    size_t at = 0;
    for (const Piece piece : pieces) {
      tokens.insert(tokens.end(), {name.substr(at, piece.begin - at), piece.in(name)});
      at = piece.end;
    }
    tokens.push_back(name.substr(at));
    for (const std::string_view token : tokens) {
      symbols_.push_back(key_of(token, ignores_case));
      outlines_.push_back(is_number(token) ? token.size() : symbols_.back());
    }
    for (const size_t edge : {size_t(0), tokens.size() - 1})
      outlines_[edge] = symbols_[edge] = mixed(symbols_[edge], 0);
  }

  u64 symbol(size_t token) const { return symbols_[token]; }
  size_t begin_of(size_t token) const { return size_t(tokens[token].data() - name.data()); }
  size_t end_of(size_t token) const { return begin_of(token) + tokens[token].size(); }

  // All the tokens on one side, and then fewer and fewer. In those, one number is as good as another. Near the end
  // comes a context that skips the nearest word, which may be new.
  std::array<u64, 7> history(size_t token, bool from_right) const {
    u64 all = 0;
    for (size_t i = 1; neighbour(token, i, from_right) < tokens.size(); ++i)
      all = mixed(all, symbols_[neighbour(token, i, from_right)]);
    const auto last = [&](size_t count) { return outline(token, count, from_right); };
    const size_t nearest = neighbour(token, 1 + token % 2, from_right);
    const u64 sort = nearest >= tokens.size()      ? 0
                     : is_number(tokens[nearest])  ? 1
                     : tokens[nearest].size() == 1 ? 2
                                                   : 3;
    const u64 skipping = mixed(sort, nearest < tokens.size() ? outline(nearest, 2, from_right) : 0);
    if (token % 2 == 1) return {all, last(6), last(4), last(2), mixed(skipping, last(1)), last(1), 1};
    return {all, last(5), last(3), last(1), skipping, sort, 0};
  }

  // For a word: both sides at first, and then only one.
  std::array<u64, 5> surroundings(size_t token, bool from_right) const {
    const auto both = [&](size_t near, size_t far) {
      return mixed(outline(token, from_right ? far : near, false), outline(token, from_right ? near : far, true));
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

// A token's chances: with no context, after those on its left and on its right, and likewise among the finds.
struct NameModel::Token {
  double alone;
  std::array<double, 2> in_order, loosely, in_finds;
};

namespace {

// Pieces are joined where they make an English word.
std::vector<Piece> with_english_compounds(std::string_view name, const std::vector<Piece>& pieces) {
  std::vector<Piece> whole;
  for (size_t first = 0, last = 0; first < pieces.size(); first = ++last) {
    for (size_t k = first + 1; k < pieces.size() && pieces[k].is_joined; ++k)
      if (english_words().chance_of(Piece{pieces[first].begin, pieces[k].end, false}.in(name)) != 0) last = k;
    whole.push_back({pieces[first].begin, pieces[last].end, pieces[first].is_joined});
  }
  return whole;
}

// Each takes some hundred bytes.
constexpr size_t max_in_company = 100000, max_in_all_contexts = 120000;

// The words of the patterns are likely elsewhere too.
StringList with_words_of(const Patterns& patterns, const Splitter& split, StringList words) {
  for (const Patterns::Template& one : patterns.templates())
    for (const Bytes& text : one.texts)
      for (const Piece piece : split(text)) words.add(piece.in(text));
  return words;
}

}  // namespace

NameModel::NameModel(Knowledge knowledge, bool ignores_case)
    : ignores_case_(ignores_case),
      patterns_(knowledge.patterns, ignores_case),
      splitter_(knowledge.names),
      vocabulary_(with_words_of(patterns_, splitter_, std::move(knowledge.words)), ignores_case) {
  // Lists are often sorted, and the vocabulary takes its last words for typical. The stride is a prime.
  const size_t count = knowledge.names.size();
  std::vector<std::pair<Mixer::Opinions, double>> samples;
  for (size_t i = 0; i < count; ++i) {
    const std::string_view name = knowledge.names[i * 2654435761 % count];
    if (count - i <= std::min<size_t>(count / 2, 6000)) add_samples(name, samples);
    learn(name, count - i <= max_in_all_contexts);
  }
  mixer_.fit(samples);
}

void NameModel::for_each_frame(std::string_view name, std::span<const Piece> pieces,
                               const std::function<void(Frame, std::string_view)>& visit) {
  const auto without = [&](size_t begin, size_t end) {
    visit({name.substr(0, begin), name.substr(end)}, name.substr(begin, end - begin));
  };
  for (size_t last = 0, first = 0; last < pieces.size(); ++last) {
    if (!pieces[last].is_joined) first = last;
    without(pieces[last].begin, pieces[last].end);
    if (first != last && (last + 1 == pieces.size() || !pieces[last + 1].is_joined))
      without(pieces[first].begin, pieces[last].end);
  }
}

// Otherwise, only its words, its frames and its order from the left.
bool NameModel::learn(std::string_view name, bool in_all_contexts) {
  if (!seen_.add(key_of(name, ignores_case_))) return false;
  names_.add(name);
  const Reading reading(name, split(name), ignores_case_);
  for (size_t token = 0; token < reading.tokens.size(); ++token) {
    if (!in_all_contexts) {
      in_order_[0].add(reading.history(token, false), reading.symbol(token));
      if (token % 2 == 1 && seen_.add(mixed(reading.symbol(token), 1))) vocabulary_.learn(reading.tokens[token]);
      continue;
    }
    for (const bool right : {false, true}) {
      in_order_[right].add(reading.history(token, right), reading.symbol(token));
      if (token % 2 == 0) continue;
      const size_t news = beside_[right].add(reading.surroundings(token, right), reading.symbol(token));
      if (!right && news >= 2) vocabulary_.learn(reading.tokens[token]);
    }
  }
  if (names_.size() < max_in_company) learn_company(reading);
  for_each_frame(name, reading.pieces, [&](Frame frame, auto) { frames_.add(key_of(frame, ignores_case_)); });
  return true;
}

void NameModel::learn_find(std::string_view name) {
  if (!learn(name, true)) return;
  const Reading reading(name, split(name), ignores_case_);
  for (size_t token = 0; token < reading.tokens.size(); ++token)
    for (const bool right : {false, true}) in_finds_[right].add(reading.history(token, right), reading.symbol(token));
}

void NameModel::learn_company(const Reading& reading) {
  const size_t end = std::min<size_t>(reading.tokens.size(), 32);
  for (size_t one = 1; one < end; one += 2) {
    for (size_t other = 1; other < end; other += 2) {
      if (one == other) continue;
      const u64 key = mixed(reading.symbol(one), u64(one < other));
      const u32 count = ++company_[mixed(key, reading.symbol(other))];
      if (count == 1) ++company_[key];
      if (std::has_single_bit(count)) ++company_[mixed(key, 0)];
    }
  }
}

// Those of each context, of the word's spelling, of the company that the earlier words keep, and of their return.
Mixer::Opinions NameModel::opinions_of(const Reading& reading, size_t token, bool from_right, double alone) const {
  const Backoff::Trace trace =
      in_order_[from_right].trace(reading.history(token, from_right), reading.symbol(token), alone);
  const size_t familiarity = trace.seen <= 1 ? 0 : trace.seen <= 5 ? 1 : 2;
  Mixer::Opinions opinions{((trace.narrowest * 3 + familiarity) * 2 + token % 2) * 2 + size_t(from_right), {}};
  opinions.chances.fill(trace.chances[5]);
  std::copy_n(trace.chances.begin(), 7, opinions.chances.begin());
  if (token % 2 == 0) return opinions;
  double near = 0, rare = 0, by_near = 0, by_rare = 0, words = 0, repeats = 0, nearness = 1;
  for (size_t other = from_right ? token + 2 : token - 2; other < reading.tokens.size();
       other += from_right ? 2 : size_t(-2)) {
    const u64 key = mixed(reading.symbol(other), u64(other < token));
    ++words;
    repeats += double(reading.symbol(other) == reading.symbol(token));
    const double variety = company_.at(key);
    if (variety == 0) continue;
    const u32 count = company_.at(mixed(key, reading.symbol(token)));
    const double chance = (double(std::bit_width(count)) + 3 * trace.chances[5]) / (company_.at(mixed(key, 0)) + 3);
    near += nearness, by_near += nearness * chance, nearness *= 0.6;
    rare += 1 / (variety + 20), by_rare += chance / (variety + 20);
  }
  opinions.chances[7] = alone;
  if (near != 0) opinions.chances[8] = by_near / near, opinions.chances[9] = by_rare / rare;
  if (words != 0) opinions.chances[10] = repeats / words;
  return opinions;
}

// What matters is the names that are about as likely as a collision of 32 bits.
void NameModel::add_samples(std::string_view name, std::vector<std::pair<Mixer::Opinions, double>>& samples) const {
  const Reading reading(name, split(name), ignores_case_);
  const std::vector<Token> tokens = tokens_of(reading);
  const Likelihoods likelihoods = likelihoods_of(reading, tokens);
  const double importance = std::exp2(-std::pow((std::log2(std::ranges::max(likelihoods)) + 35) / 9, 2));
  for (size_t k = 0; k < tokens.size() && importance > 0.05; ++k)
    for (const bool right : {false, true})
      samples.emplace_back(opinions_of(reading, k, right, tokens[k].alone), importance);
}

std::vector<NameModel::Token> NameModel::tokens_of(const Reading& reading) const {
  std::vector<Token> tokens(reading.tokens.size());
  for (size_t k = 0; k < tokens.size(); ++k) {
    Token& token = tokens[k];
    const std::string_view text = reading.tokens[k];
    token.alone = k % 2 == 1 ? vocabulary_.novelty(text) : 0.25 * std::pow(1.0 / 128, text.size());
    for (const bool right : {false, true}) {
      const Mixer::Opinions opinions = opinions_of(reading, k, right, token.alone);
      const double loosely = token.loosely[right] = mixer_(opinions);
      token.in_order[right] = opinions.chances[0];
      token.in_finds[right] =
          (in_finds_[right].chance(reading.history(k, right), reading.symbol(k), loosely) + loosely) / 2;
    }
  }
  return tokens;
}

Likelihoods NameModel::likelihoods_of(const Reading& reading, std::span<const Token> tokens) const {
  Likelihoods likelihoods = {1, 1, 1, 1, by_frames(reading, tokens), 1, 1, by_patterns(reading, tokens)};
  for (const Token& token : tokens) {
    for (const size_t right : {0u, 1u}) {
      likelihoods[from_left + right] *= token.in_order[right];
      likelihoods[loosely_from_left + right] *= token.loosely[right];
      likelihoods[like_finds_from_left + right] *= token.in_finds[right];
    }
  }
  return likelihoods;
}

// A compound may also have come about as one word.
Appraisal NameModel::appraise(std::string_view name, double rare) const {
  if (name.size() > longest_name) return {};
  const Reading reading(name, split(name), ignores_case_);
  const std::vector<Token> tokens = tokens_of(reading);
  Likelihoods likelihoods = likelihoods_of(reading, tokens);
  if (std::vector<Piece> whole = with_english_compounds(name, reading.pieces); whole.size() != reading.pieces.size()) {
    const Reading other(name, std::move(whole), ignores_case_);
    std::ranges::transform(likelihoods, likelihoods_of(other, tokens_of(other)), likelihoods.begin(), std::plus());
  }
  const double mean = std::accumulate(likelihoods.begin(), likelihoods.begin() + by_pattern, 0.0) / double(by_pattern);
  return {likelihoods, traits_of(reading, tokens, mean, rare)};
}

// A frame is mostly filled by one word. Of several, the last takes after its right, and the others after their left.
double NameModel::by_frames(const Reading& reading, std::span<const Token> tokens) const {
  constexpr std::array by_words = {0.72, 0.22, 0.06};
  double sum = 0;
  for (size_t first = 1; first < tokens.size(); first += 2) {
    double leading = 1;
    for (size_t last = first; last < tokens.size() && last - first < 2 * by_words.size(); last += 2) {
      const auto from = [&](bool right) {
        return beside_[right].chance(reading.surroundings(last, right), reading.symbol(last), tokens[last].alone);
      };
      const Frame frame{reading.name.substr(0, reading.begin_of(first)), reading.name.substr(reading.end_of(last))};
      if (const double share = frames_.share_of(key_of(frame, ignores_case_)); share != 0)
        sum += share * by_words[(last - first) / 2] * leading *
               (last == first ? (from(false) + from(true)) / 2 : from(true));
      leading *= tokens[last].loosely[0] * tokens[last + 1].loosely[0];
    }
  }
  return sum;
}

// Only the tokens in a pattern's gaps are left to chance.
double NameModel::by_patterns(const Reading& reading, std::span<const Token> tokens) const {
  double sum = 0;
  for (const Patterns::Match& match : patterns_.matches_of(reading.name)) {
    std::array<double, 2> filled = {1, 1};
    for (size_t k = 0; k < tokens.size(); ++k) {
      const auto is_in = [&](const auto& gap) {
        const size_t begin = reading.begin_of(k), end = reading.end_of(k);
        return begin == end ? gap.first < begin && begin <= gap.second : begin < gap.second && gap.first < end;
      };
      if (std::ranges::none_of(match.gaps, is_in)) continue;
      for (const bool right : {false, true}) filled[right] *= tokens[k].in_finds[right];
    }
    sum += match.share * (filled[0] + filled[1]) / 2;
  }
  return sum;
}

std::vector<Trait> NameModel::traits_of(const Reading& reading, std::span<const Token> tokens, double likelihood,
                                        double rare) const {
  const auto chance_of = [&](size_t first, size_t end, bool right) {
    double product = 1;
    for (size_t k = first; k < end; ++k) product *= tokens[k].in_finds[right];
    return product;
  };
  const auto either_way = [&](size_t first, size_t end) {
    return (chance_of(first, end, false) + chance_of(first, end, true)) / 2;
  };
  const std::string_view name = reading.name;
  std::vector<Trait> traits;
  const auto add = [&](Trait::Kind kind, std::string_view text, std::string_view context, double chance, double rest) {
    if (chance < rare && std::min(chance, rest) > 1e-30)
      traits.push_back({mixed(key_of(text, ignores_case_), u64(kind)), u32(key_of(context, ignores_case_)),
                        float(chance), float(rest), kind, name.size() - text.size() <= 2});
  };
  for (size_t k = 1; k < tokens.size(); k += 2) {
    const size_t begin = reading.begin_of(k), end = reading.end_of(k);
    // Hits that go on alike may owe each other to a collision further on, so each next byte counts once.
    add(Trait::Kind::head, name.substr(0, end), name.substr(end, reading.tokens[k + 1].size() + 1),
        chance_of(0, k + 1, false), either_way(k + 1, tokens.size()));
    add(Trait::Kind::tail, name.substr(begin), name.substr(0, begin), chance_of(k, tokens.size(), true),
        either_way(0, k));
    if (!vocabulary_.knows(reading.tokens[k]))
      add(Trait::Kind::word, reading.tokens[k], name.substr(0, begin), tokens[k].alone,
          std::min(likelihood / tokens[k].alone, 1.0));
  }
  return traits;
}

}  // namespace quern::guess
