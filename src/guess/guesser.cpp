#include "guess/guesser.h"

#include <malloc.h>

#include "hash/expression.h"

namespace quern::guess {
namespace {

using keyspace::FrameSet;
using keyspace::Ranked;
using keyspace::SharedShelf;
using keyspace::Spot;

constexpr u64 first_round = 1 << 20;
// Below luck a hit cannot stand out by itself, but it may lead to siblings that do.
constexpr double least_beside_luck = 1e-5;

}  // namespace

Guesser::Guesser(Ranking& ranking, const hash::Expression& hash, u64 memory_budget)
    : ranking_(ranking),
      model_(ranking.model()),
      enumerator_({.has_one_length = hash.constants() != nullptr, .keeps_characters = hash.widens_candidate()}),
      max_stock_(std::clamp<u64>(memory_budget / 512, 1 << 12, model_.names().size() > 200000 ? 1 << 19 : 1 << 21)),
      of_finds_(empty_sets()) {}

Guesser::Sets Guesser::empty_sets() const {
  const bool folds = model_.ignores_case();
  return {FrameSet(folds), FrameSet(folds), FrameSet(folds), FrameSet(folds)};
}

// A larger stock repays its making once the guesses have grown 16 times. They then start again from the likeliest,
// which costs little beside those that follow.
bool Guesser::restock(bool has_run_out) {
  if (guesses_ < restock_at_ && !has_run_out) return false;
  const size_t names = model_.names().size();
  const size_t size = std::min(max_stock_, stock_ ? 4 * stock_size_ : std::max<size_t>(1 << 15, 8 * names));
  // One that is far larger than its list has little left to gain, and its successor takes seconds to make.
  const bool is_ample = size >= 1 << 19 && size >= 64 * names;
  restock_at_ = std::max<u64>(16 * guesses_, u64(size) << (is_ample ? 17 : 10));
  if (size == stock_size_ && 50 * (names - names_in_stock_) < names) return false;
  std::tie(stock_size_, names_in_stock_) = std::pair(size, names);
  enumerator_.clear();
  followed_.clear();
  of_finds_ = empty_sets();
  stock_.reset();
  stock_.emplace(model_, enumerator_, size);
  const double share = model_.patterns().templates().empty() ? 1 : 0.1;
  enumerator_.add(stock_->frames, stock_->words, 0.5 * share);
  enumerator_.add(stock_->new_frames, stock_->words, 0.2 * share);
  enumerator_.add(stock_->heads, stock_->tails, 0.2 * share);
  follow_patterns();
  follow_leads(true, size / 4);
  malloc_trim(0);
  return true;
}

// The gap takes a tail, or a word with more around it.
void Guesser::fill_freely(Ranked frames, size_t size, int depth) {
  FrameSet with_infix(model_.ignores_case()), with_rest(model_.ignores_case());
  add_lengthened(with_infix, frames, Spot::before_gap, stock_->infixes.ranked(), size, 0.3);
  add_lengthened(with_rest, frames, Spot::after_gap, stock_->rests.ranked(), size, 0.3);
  enumerator_.add(enumerator_.shelve(with_infix.ranked()), stock_->tails, 1);
  enumerator_.add(enumerator_.shelve(with_rest.ranked()), stock_->words, 1);
  if (depth > 1) fill_freely(with_infix.ranked(), size, depth - 1);
}

// All gaps but the last get common words.
void Guesser::follow_patterns() {
  FrameSet frames(model_.ignores_case());
  const std::vector<Patterns::Template>& templates = model_.patterns().templates();
  for (const Patterns::Template& pattern : templates) {
    const std::vector<Bytes>& texts = pattern.texts;
    FrameSet heads(model_.ignores_case());
    heads.add({texts[0]}, pattern.share);
    for (size_t k = 1; k + 1 < texts.size(); ++k) {
      FrameSet longer(model_.ignores_case());
      for_likeliest_pairs(heads.ranked(), stock_->common_words.ranked(), stock_size_ / templates.size() / 4 + 16,
                          [&](const keyspace::Likely& head, const keyspace::Likely& word, double chance) {
                            longer.add({Bytes(head.head()).append(word.head()).append(texts[k])}, chance);
                          });
      heads = std::move(longer);
    }
    for (const keyspace::Likely& head : heads.ranked()) frames.add({head.head(), texts.back()}, head.chance);
  }
  const SharedShelf shelf = enumerator_.shelve(frames.ranked());
  enumerator_.add(shelf, stock_->tails, 0.5);
  enumerator_.add(shelf, stock_->words, 0.3);
  fill_freely(frames.ranked(), stock_size_ / 2, 2);
}

void Guesser::follow_leads(bool again, size_t size) {
  constexpr double strong = 0.05;
  // What one sure find adds to the chance that another missing name has a given part of it.
  const double unit = 0.3 * (ranking_.share_like_finds() * share_of_a_family(ranking_.targets()) +
                             1 / double(model_.names().size() + 10));
  Sets news = empty_sets();
  FrameSet strong_heads(model_.ignores_case());
  for (const Ranking::Lead& lead : ranking_.take_leads(again)) {
    const auto add = [&](Kind kind, Frame part) {
      const auto [place, is_new] = followed_.try_emplace(stock_->key_for(kind, part));
      auto& [chance, tried] = place->second;
      if (is_new) tried = float(stock_->chance_of(kind, part));
      chance += float(unit * lead.gain);
      if (lead.chance > strong) of_finds_[size_t(kind)].add(part, unit * lead.gain);
      if (chance < 4 * tried) return;
      news[size_t(kind)].add(part, chance - tried);
      if (kind == Kind::head && lead.chance > strong) strong_heads.add(part, chance - tried);
      tried = chance;
    };
    const std::vector<Piece> pieces = model_.split(lead.name);
    NameModel::for_each_frame(lead.name, pieces, [&](Frame frame, std::string_view word) {
      add(Kind::frame, frame);
      add(Kind::word, {word});
    });
    for (const Piece piece : pieces) {
      add(Kind::head, {lead.name.substr(0, piece.begin)});
      add(Kind::tail, {lead.name.substr(piece.begin)});
    }
    for (const keyspace::Likely& rest : stock_->separators.ranked(2))
      if (rest.chance > 0.1) add(Kind::head, {Bytes(lead.name).append(rest.head())});
  }
  if (followed_.size() > 1 << 20) followed_.clear();

  const std::array partners = {stock_->words, stock_->frames, stock_->tails, stock_->heads};
  for (size_t kind = 0; kind < news.size(); ++kind) {
    if (news[kind].size() == 0) continue;
    const SharedShelf own = enumerator_.shelve(news[kind].ranked());
    for (const SharedShelf& partner : {partners[kind], enumerator_.shelve(of_finds_[kind ^ 1].ranked(1 << 14))})
      kind % 2 == 0 ? enumerator_.add(own, partner, 0.5) : enumerator_.add(partner, own, 0.5);
    if (Kind(kind) == Kind::word) enumerator_.add(stock_->new_frames, own, 0.2);
  }
  fill_freely(strong_heads.ranked(), size, 1);
}

// Rounds grow with the guesses so far. They are shorter while finds come, since each may lead to the next.
std::vector<keyspace::Parcel> Guesser::next_round(bool had_finds) {
  const u64 wanted = std::max(first_round, guesses_ / (guesses_ < 1 << 28 ? 4 : had_finds ? 16 : 8));
  if (!restock(false)) follow_leads(false, std::min<u64>(stock_size_ / 16, wanted >> 12));
  const auto take = [&] {
    return enumerator_.take(wanted, std::max<u64>(1 << 14, guesses_ >> 12), least_beside_luck * ranking_.min_luck());
  };
  std::vector<keyspace::Parcel> round = take();
  if (round.empty() && restock(true)) round = take();
  for (const keyspace::Parcel& parcel : round)
    for (const keyspace::Splice& splice : parcel) guesses_ += splice.size();
  return round;
}

}  // namespace quern::guess
