#include "flac/split.h"

#include <algorithm>

namespace quern_flac {

std::vector<Block> possible_blocks(const Plan& plan, u32 length) {
  std::vector<Block> blocks;
  for (u32 first = 0; first < length; first += plan.min_block)
    for (u32 size = plan.min_block; size <= plan.max_block && first + size < length + plan.min_block;
         size += plan.min_block)
      blocks.push_back({first, std::min(size, length - first)});
  return blocks;
}

std::vector<Block> cheapest_split(const Plan& plan, std::span<const Block> blocks, std::span<const u32> bits) {
  struct Path {
    u64 bits = ~u64(0);
    Block last{};
  };
  const auto node = [&](u32 sample) { return (sample + plan.min_block - 1) / plan.min_block; };
  const u32 length = blocks.back().first + blocks.back().size;
  std::vector<Path> paths(node(length) + 1);
  paths[0].bits = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Path path{paths[node(blocks[i].first)].bits + bits[i], blocks[i]};
    if (Path& known = paths[node(blocks[i].first + blocks[i].size)]; path.bits < known.bits) known = path;
  }
  std::vector<Block> split;
  for (u32 end = length; end != 0; end = split.back().first) split.push_back(paths[node(end)].last);
  std::ranges::reverse(split);
  return split;
}

}  // namespace quern_flac
