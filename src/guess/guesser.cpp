#include "guess/guesser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>

#include "gpu/sensors.h"

namespace quern::guess {
namespace {

// Rough shares, which decide only the order of the guesses.
namespace share {
constexpr double filled = 0.9, spliced = 0.1;
constexpr double swap = 0.65, gap = 0.05, longer = 0.2, joined = 0.1;              // of frames
constexpr double known = 0.8, number = 0.05, dictionary = 0.075, spelled = 0.075;  // of words
constexpr double longer_head = 0.3;                                                // beside the known heads
}  // namespace share

constexpr double rarest_new_head = 1e-6;

struct Likely {
  std::string_view text;
  double chance;
};

std::vector<Likely> likeliest_first(const Tally& tally) {
  std::vector<Likely> all;
  for (size_t i = 0; i < tally.size(); ++i) all.push_back({tally[i], tally.share(i)});
  std::ranges::stable_sort(all, std::greater(), &Likely::chance);
  return all;
}

// Visits the pairs whose chances multiply to at least `minimum`, and less than `maximum`.
void for_each_pair(const std::vector<Likely>& firsts, const std::vector<Likely>& seconds, double minimum,
                   double maximum, const std::function<void(std::string_view, std::string_view, double)>& visit) {
  for (const Likely& first : firsts) {
    const auto is_done = [&](const Likely& second) { return first.chance * second.chance >= maximum; };
    for (auto second = std::ranges::partition_point(seconds, is_done);
         second != seconds.end() && first.chance * second->chance >= minimum; ++second)
      visit(first.text, second->text, first.chance * second->chance);
  }
}

double best_chance(const Shelf& shelf) {
  double best = 0;
  for (const auto& batch : shelf.batches()) best = std::max(best, batch->chance());
  return best;
}

}  // namespace

Guesser::Guesser(const NameModel& model, double min_chance, u64 memory_budget)
    : model_(model),
      min_chance_(min_chance),
      max_invented_((memory_budget == ~u64(0) ? std::min(u64(1) << 30, gpu::host_memory_bytes() / 2) : memory_budget) /
                    256),
      filled_{Shelf(1e-4), Shelf(1e-4), share::filled},
      spliced_{Shelf(1e-4), Shelf(1e-4), share::spliced},
      frames_down_to_(1),
      words_down_to_(1) {
  shelve_news();
  for (size_t digits = 1, numbers = 10; digits <= 3; ++digits, numbers *= 10)
    for (size_t i = 0; i < numbers; ++i)
      filled_.fillers.add({fmt::format("{:0{}}", i, digits), ""}, share::number / double(numbers));
  const Tally& dictionary = model.dictionary();
  for (size_t i = 0; i < dictionary.size(); ++i)
    filled_.fillers.add({dictionary[i], ""}, share::dictionary * dictionary.share(i));
}

// Gaps come last, since a frame keeps the level that it first gets.
void Guesser::shelve_news() {
  const StringList& names = model_.names();
  for (size_t i = shelved_names_; i < names.size(); ++i) shelve_name(names[i]);
  const std::vector<Likely> separators = likeliest_first(model_.separators());
  const auto fallback = std::ranges::find_if(separators, [](const Likely& one) { return !one.text.empty(); });
  const Bytes separator(fallback == separators.end() ? "" : fallback->text);
  const double chance = share::gap / double(model_.frames().total());
  for (; shelved_names_ < names.size(); ++shelved_names_) {
    const std::string_view name = names[shelved_names_];
    filled_.frames.add({"", separator + Bytes(name)}, chance);
    for (const Piece piece : model_.split(name))
      if (piece.end == name.size() || name.substr(piece.end).starts_with(separator))
        filled_.frames.add({Bytes(name.substr(0, piece.end)) + separator, name.substr(piece.end)}, chance);
  }
}

void Guesser::shelve_name(std::string_view name) {
  const std::vector<Piece> pieces = model_.split(name);
  const auto add_frame = [&](size_t begin, size_t end) {
    const Frame frame{name.substr(0, begin), name.substr(end)};
    filled_.frames.add(frame, share::swap * model_.frames().share_of(frame.key()));
    const std::string_view word = name.substr(begin, end - begin);
    const double chance = model_.words().share_of(word);
    filled_.fillers.add({word, ""}, share::known * (chance != 0 ? chance : 0.1 / double(model_.words().total())));
  };
  for (size_t last = 0, first = 0; last < pieces.size(); ++last) {
    const Piece piece = pieces[last];
    if (!piece.is_joined) first = last;
    add_frame(piece.begin, piece.end);
    if (first != last && (last + 1 == pieces.size() || !pieces[last + 1].is_joined))
      add_frame(pieces[first].begin, piece.end);
    const std::string_view head = name.substr(0, piece.begin), tail = name.substr(piece.begin);
    if (const double chance = model_.heads().share_of(head); chance != 0) spliced_.frames.add({head, ""}, chance);
    if (const double chance = model_.tails().share_of(tail); chance != 0) spliced_.fillers.add({tail, ""}, chance);
  }
}

void Guesser::invent_frames() {
  const double maximum = frames_down_to_, minimum = std::min(maximum / 8, 1e-4 / 8);
  const auto add = [&](Frame frame, double chance) {
    if (filled_.frames.size() < model_.frames().total() + max_invented_) filled_.frames.add(frame, chance);
  };
  const std::vector<Likely> frames = likeliest_first(model_.frames()), words = likeliest_first(model_.words()),
                            tails = likeliest_first(model_.tails()), separators = likeliest_first(model_.separators());
  std::vector<Likely> heads = likeliest_first(model_.heads());
  std::deque<Bytes> new_heads;
  std::vector<Likely> more_heads;
  for (const Likely& separator : separators) {
    const double longer = share::longer_head * separator.chance;
    for_each_pair(heads, words, rarest_new_head / longer, 2, [&](auto head, auto word, double chance) {
      more_heads.push_back({new_heads.emplace_back(Bytes(head).append(word).append(separator.text)), longer * chance});
    });
  }
  heads.insert(heads.end(), more_heads.begin(), more_heads.end());
  std::ranges::stable_sort(heads, std::greater(), &Likely::chance);
  for (const Likely& separator : separators) {
    const double longer = share::longer * separator.chance, joined = share::joined * separator.chance;
    for_each_pair(frames, words, minimum / longer, maximum / longer, [&](auto key, auto word, double chance) {
      const Frame frame = Frame::of(key);
      add({Bytes(frame.head).append(word).append(separator.text), frame.tail}, longer * chance);
    });
    for_each_pair(heads, tails, minimum / joined, maximum / joined, [&](auto head, auto tail, double chance) {
      add({head, Bytes(separator.text).append(tail)}, joined * chance);
    });
  }
  frames_down_to_ = filled_.frames.size() < model_.frames().total() + max_invented_ ? minimum : 0;
}

void Guesser::invent_words() {
  const double minimum = std::min(words_down_to_ / 8, 1e-4 / 8);
  std::set<char> letters;
  for (size_t i = 0; i < model_.words().size(); ++i)
    if (const std::string_view word = model_.words()[i]; !is_number(word)) letters.insert(word.begin(), word.end());
  const size_t max_words = model_.words().size() + model_.dictionary().size() + max_invented_ / 4;
  // What may follow some last letters, the likeliest first. A word ends with the empty text.
  std::unordered_map<Bytes, std::vector<Likely>> followers;
  const Bytes alphabet(letters.begin(), letters.end());
  const auto followers_of = [&](const Bytes& word) -> const std::vector<Likely>& {
    std::vector<Likely>& known = followers[word.substr(word.size() - std::min(word.size(), spelling_memory))];
    if (!known.empty()) return known;
    known.push_back({"", model_.next_letter(word, std::nullopt)});
    for (const char& letter : alphabet) known.push_back({{&letter, 1}, model_.next_letter(word, letter)});
    std::ranges::stable_sort(known, std::greater(), &Likely::chance);
    known.resize(std::min<size_t>(known.size(), word.size() < 3 ? 256 : 16));
    known.shrink_to_fit();
    return known;
  };
  const std::function<void(const Bytes&, double)> spell = [&](const Bytes& word, double chance) {
    for (const Likely& next : followers_of(word)) {
      if (chance * next.chance < minimum || filled_.fillers.size() >= max_words) return;
      if (next.text.empty() && !word.empty()) filled_.fillers.add({word, ""}, chance * next.chance);
      if (!next.text.empty()) spell(word + next.text[0], chance * next.chance);
    }
  };
  spell("", share::spelled);
  words_down_to_ = filled_.fillers.size() < max_words && minimum > 1e-7 ? minimum : 0;
}

Guesser::Choice Guesser::likeliest() {
  Choice best;
  for (Kind* kind : {&filled_, &spliced_})
    for (const auto& frames : kind->frames.batches())
      for (const auto& fillers : kind->fillers.batches())
        if (const double chance = kind->share * frames->chance() * fillers->chance();
            chance > best.chance && !tried_.contains({frames.get(), fillers.get()}))
          best = {kind, frames, fillers, chance};
  return best;
}

bool Guesser::extend(ProductSpace& space, u64 guesses) {
  shelve_news();
  const Big before = space.size();
  while (space.size() < before + guesses) {
    const Choice next = likeliest();
    // A level's mean is about a third of its top.
    const double to_beat = 3 * std::max(next.chance, min_chance_) / filled_.share;
    if (frames_down_to_ * best_chance(filled_.fillers) > to_beat) {
      invent_frames();
    } else if (words_down_to_ * best_chance(filled_.frames) > to_beat) {
      invent_words();
    } else if (next.chance > min_chance_) {
      next.kind->frames.close(next.frames.get());
      next.kind->fillers.close(next.fillers.get());
      tried_.emplace(next.frames.get(), next.fillers.get());
      space.add(next.frames, next.fillers);
    } else {
      break;
    }
  }
  return space.size() != before;
}

}  // namespace quern::guess
