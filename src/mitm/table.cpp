#include "mitm/table.h"

#include <algorithm>

namespace quern::mitm {

void spell(std::span<const keyspace::Position> positions, u64 number, Bytes& text) {
  for (size_t i = positions.size(); i-- > 0; number /= positions[i].radix())
    positions[i].apply(number % positions[i].radix(), text);
}

Completer::Completer(const MitmTable& mitm_table, bool once, Visit visit)
    : mitm_table_(mitm_table),
      once_(once && mitm_table.is_exact),
      visit_(std::move(visit)),
      endings_from_(mitm_table.layers.size() + 1, 1) {
  for (size_t i = mitm_table.layers.size(); i-- > 0;) {
    endings_from_[i] = endings_from_[i + 1];
    for (const keyspace::Position& position : mitm_table.layers[i].positions) endings_from_[i] *= position.radix();
  }
}

bool Completer::complete(Bytes start, u64 state, const Interval& endings) {
  std::tie(text_, wanted_) = std::pair(std::move(start), endings);
  for (const Layer& layer : mitm_table_.layers) spell(layer.positions, 0, text_);
  const std::span nudging(mitm_table_.nudging ? &*mitm_table_.nudging : nullptr, mitm_table_.nudging ? 1 : 0);
  spell(nudging, 0, text_);
  const auto nudged = [&](u64 nudge) {
    return (mitm_table_.nudges_add ? state + nudge : state ^ nudge) & mitm_table_.known;
  };
  // The nudged states are usually close together, with few of the table's between them.
  u64 lowest = ~u64(0), highest = 0;
  for (const u64 nudge : mitm_table_.nudges) {
    lowest = std::min(lowest, nudged(nudge));
    highest = std::max(highest, nudged(nudge));
  }
  const std::vector<u64>& states = mitm_table_.layers[0].states;
  const auto first = std::ranges::lower_bound(states, lowest), last = std::ranges::upper_bound(states, highest);
  for (size_t digit = 0; digit < mitm_table_.nudges.size(); ++digit) {
    const u64 wanted = nudged(mitm_table_.nudges[digit]);
    const auto found = std::lower_bound(first, last, wanted);
    if (found == last || *found != wanted) continue;
    spell(nudging, digit, text_);
    if (!follow(0, size_t(found - states.begin()), endings_from_[0] * digit)) return false;
    spell(nudging, digit, text_);
  }
  return true;
}

bool Completer::follow(size_t layer, size_t state, const Big& first_ending) {
  const Big end = first_ending + endings_from_[layer];
  if (end <= wanted_.begin || first_ending >= wanted_.end) return true;
  const bool is_all_wanted = first_ending >= wanted_.begin && end <= wanted_.end;
  if (once_ && is_all_wanted && !followed_.insert(layer << 32 | state).second) return true;

  const Layer& here = mitm_table_.layers[layer];
  for (size_t i = here.first_move[state]; i < here.first_move[state + 1]; ++i) {
    if (layer + 1 == mitm_table_.layers.size()) {
      if (!visit_(text_, first_ending, here.moves[i])) return false;
      continue;
    }
    const size_t next_states = mitm_table_.layers[layer + 1].states.size();
    const u64 way = here.moves[i] / next_states;
    spell(here.positions, way, text_);
    if (!follow(layer + 1, here.moves[i] % next_states, first_ending + endings_from_[layer + 1] * way)) return false;
    spell(here.positions, way, text_);
  }
  return true;
}

}  // namespace quern::mitm
