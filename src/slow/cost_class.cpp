#include "slow/cost_class.h"

#include <algorithm>
#include <map>

#include "schemes/catalog.h"

namespace quern::slow {
namespace {

Words leading_mask(const hash::Hash& hash, Bytes whole) {
  whole.resize(hash.digest_bytes);
  Words mask = hash.to_halves(whole);
  size_t words = 0;
  for (int bits = 0; words < mask.size() && bits < 32; ++words) bits += std::popcount(mask[words]);
  mask.resize(words);
  return mask;
}

}  // namespace

u64 CostClass::print_of(u32 salt, const u32* halves, size_t stride) const {
  u64 print = salt;
  for (size_t k = 0; k < mask.size(); ++k)
    print = std::rotl(print * 0x9e3779b97f4a7c15, 32) ^ (halves[k * stride] & mask[k]);
  return print;
}

u64 CostClass::print_of(u32 salt, Bytes digest) const {
  digest.resize(4 * mask.size());
  return print_of(salt, scheme().hash->to_halves(digest).data(), 1);
}

CostClasses cost_classes_of(const std::shared_ptr<const targets::Targets>& targets) {
  std::map<std::pair<u32, size_t>, std::shared_ptr<CostClass>> by_key;
  std::vector<std::pair<CostClass*, u32>> places;
  CostClasses all;
  for (u32 group = 0; group < targets->groups(); ++group) {
    const hash::Salt salt = targets->salt(group);
    std::shared_ptr<CostClass>& own = by_key[{targets->kind_of(group), salt.bytes.size()}];
    if (!own) {
      own = std::make_shared<CostClass>(CostClass{
          targets, {}, salt, salt.scheme->seconds(salt), schemes::scratch_bytes(salt), std::make_shared<Words>(1)});
      if (salt.scheme->recorded) own->mask = leading_mask(*salt.scheme->hash, Bytes(targets->mask(group)));
      all.push_back(own);
    }
    places.emplace_back(own.get(), own->groups.size());
    own->groups.push_back(group);
    if (salt.scheme->recorded) std::ranges::copy(from_little_endian(salt.bytes), std::back_inserter(*own->salts));
  }
  for (u32 target = 0; target < targets->size(); ++target)
    if (const auto [own, salt] = places[targets->group_of(target)]; own->scheme().recorded)
      own->prints.insert(own->print_of(salt, Bytes(targets->digest(target))));
  std::ranges::stable_sort(all, {}, [](const auto& one) { return one->seconds; });
  return all;
}

}  // namespace quern::slow
