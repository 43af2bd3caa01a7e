#include "guess/stock.h"

#include <fmt/format.h>

#include "base/in_parallel.h"

namespace quern::guess {
namespace {

using keyspace::FrameSet;
using keyspace::Ranked;
using keyspace::Spot;

// Each counts once for each different neighbour, since only variety suggests more of it. The shares below are rough,
// and decide only the order of the guesses.
class Parts {
 public:
  Parts(const NameModel& model, size_t size) : model_(model), size_(size) {
    FrameSet known = model.vocabulary().known_words(), in_dictionaries = model.vocabulary().dictionary_words();
    const double are_new = model.vocabulary().share_of_new();
    words.add(known.ranked(), 0.95 * (1 - are_new));
    words.add(in_dictionaries.ranked(size), 0.95 * are_new * model.vocabulary().share_in_dictionaries());
    for (size_t digits = 1, numbers = 10; digits <= 4; ++digits, numbers *= 10)
      for (size_t i = 0; i < numbers; ++i)
        words.add({fmt::format("{:0{}}", i, digits)}, (digits < 4 ? 0.015 : 0.002) / double(numbers));
    for_some_names(50000,
                   [&](std::string_view name, std::span<const Piece> pieces) { count_small_parts(name, pieces); });
    if (separators.size() == 0) separators.add({""}, 1);
    for (FrameSet* set : {&separators, &rests, &infixes}) set->turn_counts_into_chances();
    add_lengthened(before_tails, words.ranked(), Spot::before_gap, separators.ranked(), size / 4);
    add_lengthened(after_heads, separators.ranked(), Spot::before_gap, words.ranked(), size / 4);
    for (FrameSet* set : {&before_tails, &after_heads, &rests, &infixes}) set->ranked(size);
  }

  FrameSet fillers() {
    const Vocabulary& vocabulary = model_.vocabulary();
    FrameSet all = empty(), spelled = vocabulary.spelled_words(size_ / 2);
    all.add(words.ranked(), 0.8);
    all.add(spelled.ranked(), 0.8 * vocabulary.share_of_new() * (1 - vocabulary.share_in_dictionaries()));
    add_lengthened(all, before_tails.ranked(), Spot::before_gap, words.ranked(), size_ / 2, 0.2);
    return all;
  }

  FrameSet heads() {
    FrameSet all = empty();
    for_some_names(size_, [&](std::string_view name, std::span<const Piece> pieces) {
      for (size_t i = pieces.size(); i-- > 0 && all.add({name.substr(0, pieces[i].begin)}, 1);) {
      }
      all.add({Bytes(name).append(separators.ranked()[0].head())}, 0.95);
    });
    all.turn_counts_into_chances();
    return grown(std::move(all), 0.4, [&](FrameSet& to, Ranked heads, size_t count) {
      add_lengthened(to, heads, Spot::before_gap, before_tails.ranked(), count);
    });
  }

  FrameSet tails() {
    FrameSet all = empty();
    for_some_names(size_, [&](std::string_view name, std::span<const Piece> pieces) {
      for (size_t i = 0; i < pieces.size() && all.add({name.substr(pieces[i].begin)}, 1); ++i) {
      }
    });
    all.turn_counts_into_chances();
    all.ranked(size_ / 2);
    add_lengthened(all, words.ranked(), Spot::before_gap, rests.ranked(), size_ / 2);
    return grown(std::move(all), 0.2, [&](FrameSet& to, Ranked tails, size_t count) {
      add_lengthened(to, before_tails.ranked(), Spot::before_gap, tails, count);
    });
  }

  // Those of the known names, with one word out, two words out, or none. Of too many, some that came once are left out.
  FrameSet frames() {
    FrameSet all = empty();
    const Counts& counts = model_.frames();
    const double of_one = 1 / double(counts.total());
    const u64 one_in = divide_up<u64>(counts.size(), 2 * size_);
    const bool has_room = counts.total() < size_;
    for_some_names(~size_t(0), [&](std::string_view name, std::span<const Piece> pieces) {
      NameModel::for_each_frame(name, pieces, [&](Frame frame, std::string_view) {
        const u64 key = key_of(frame, model_.ignores_case());
        if (counts.count(key) > 1 || key % one_in == 0)
          all.add(frame, 0.8 * counts.share_of(key) / std::max(counts.count(key), 1u));
      });
      for (size_t i = 0; i < pieces.size() && has_room; ++i) {
        const std::string_view head = name.substr(0, pieces[i].begin), rest = name.substr(pieces[i].end);
        if (i + 1 < pieces.size()) all.add({head, name.substr(pieces[i + 1].end)}, 0.05 * of_one);
        for (const keyspace::Likely& separator : separators.ranked().first(std::min<size_t>(separators.size(), 2))) {
          const double chance = 0.1 * of_one * separator.chance;
          if (i == 0) all.add({head, Bytes(separator.head()).append(name.substr(head.size()))}, chance);
          all.add({Bytes(name.substr(0, pieces[i].end)).append(separator.head()), rest},
                  rest.empty() ? 4 * chance : chance);
        }
      }
    });
    return all;
  }

  FrameSet longer_rests() {
    FrameSet all = empty();
    all.add(rests.ranked(size_), 0.8);
    add_lengthened(all, after_heads.ranked(), Spot::before_gap, rests.ranked(), size_ / 8, 0.2);
    return all;
  }

  FrameSet empty() const { return FrameSet(model_.ignores_case()); }

 private:
  const NameModel& model_;
  size_t size_;

 public:
  FrameSet words = empty(), separators = empty(), rests = empty(), infixes = empty();
  FrameSet before_tails = empty(), after_heads = empty();  // a word and a separator, and the other way round

 private:
  // The model has them in no order, with its finds last.
  template <class Visit>
  void for_some_names(size_t count, const Visit& visit) const {
    const StringList& names = model_.names();
    for (size_t i = names.size() - std::min(count, names.size()); i < names.size(); ++i)
      visit(names[i], model_.split(names[i]));
  }

  void count_small_parts(std::string_view name, std::span<const Piece> pieces) {
    for (size_t i = 0; i < pieces.size(); ++i) {
      const auto is_new = [&](size_t end) {
        return seen_.add(mixed(key_of(name.substr(pieces[i].begin, end - pieces[i].begin), model_.ignores_case()),
                               end == name.size()));
      };
      if (is_new(name.size())) rests.add({name.substr(pieces[i].end)}, 1);
      if (i + 1 == pieces.size()) break;
      if (is_new(pieces[i + 1].end))
        separators.add({name.substr(pieces[i].end, pieces[i + 1].begin - pieces[i].end)}, 1);
      for (size_t next = i + 1; next < std::min(pieces.size(), i + 4); ++next)
        if (seen_.add(mixed(key_of(name.substr(pieces[i].begin, pieces[next].end - pieces[i].begin), true), 2)))
          infixes.add({name.substr(pieces[i].begin, pieces[next].begin - pieces[i].begin)}, 1);
    }
  }

  // With those that are a word longer, and then two.
  FrameSet grown(FrameSet known, double share, const std::function<void(FrameSet&, Ranked, size_t)>& lengthen) const {
    FrameSet once = empty(), twice = empty();
    lengthen(once, known.ranked(size_), size_ / 2);
    lengthen(twice, once.ranked(), size_ / 8);
    known.add(once.ranked(), share);
    known.add(twice.ranked(), share * share);
    return known;
  }

  Counts seen_;
};

}  // namespace

Stock::Stock(const NameModel& model, const keyspace::Enumerator& enumerator, size_t size)
    : ignores_case_(model.ignores_case()) {
  constexpr size_t small = 1 << 16;
  Parts parts(model, size);
  std::mutex mutex;
  const auto shelve = [&](Kind kind, FrameSet set) {
    const Ranked ranked = set.ranked(2 * size);
    const keyspace::SharedShelf shelf = enumerator.shelve(ranked);
    const std::lock_guard lock(mutex);
    note_chances(kind, ranked);
    return shelf;
  };
  const std::array<std::function<void()>, 4> tasks = {
      [&] {
        FrameSet all_heads = parts.heads(), joined = parts.empty();
        rests = parts.longer_rests();
        add_lengthened(joined, all_heads.ranked(), Spot::after_gap, rests.ranked(), size);
        new_frames = enumerator.shelve(joined.ranked());
        joined = parts.empty();
        heads = shelve(Kind::head, std::move(all_heads));
      },
      [&] { tails = shelve(Kind::tail, parts.tails()); }, [&] { frames = shelve(Kind::frame, parts.frames()); },
      [&] { words = shelve(Kind::word, parts.fillers()); }};
  // A long list leaves no memory for more than one at a time.
  in_parallel(
      tasks.size(), [&](size_t k) { tasks[k](); }, model.names().size() > 200000 ? 1 : host_threads());

  FrameSet all_rests = std::exchange(rests, parts.empty());
  rests.add(all_rests.ranked(small), 1);
  common_words.add(parts.words.ranked(small), 1);
  separators.add(parts.separators.ranked(), 1);
  infixes = parts.empty();
  infixes.add(parts.infixes.ranked(small), 0.5);
  infixes.add(parts.before_tails.ranked(small), 0.5);
}

void Stock::note_chances(Kind kind, Ranked parts) {
  for (const keyspace::Likely& part : parts.first(std::min<size_t>(parts.size(), 100000)))
    chances_[key_for(kind, part.frame())] = std::bit_cast<u32>(part.chance);
}

}  // namespace quern::guess
