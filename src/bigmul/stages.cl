// Lines of LENGTH points are transformed in shared memory, in place. A stage turns one digit of the position into a
// digit of the frequency, and the inverse undoes the stages in the opposite order. So a butterfly writes where it has
// read, and one barrier parts two stages.

#define LAST (STAGES - 1)
#define RADIX(s) ((s) == 0 ? RADIX0 : (s) == 1 ? RADIX1 : (s) == 2 ? RADIX2 : RADIX3)
// How many frequencies the stages before this one tell apart, and the distance between a butterfly's points.
#define KNOWN(s) ((s) == 0 ? 1 : (s) == 1 ? RADIX0 : (s) == 2 ? RADIX0 * RADIX1 : RADIX0 * RADIX1 * RADIX2)
#define SPAN(s) (LENGTH / KNOWN(s) / RADIX(s))
#define BUTTERFLIES(s) (LENGTH / RADIX(s))

// Neighbouring threads differ in the first digit, whose pitch is odd, so they use different banks.
FUNCTION u32 place_in_line(u32 stage, u32 butterfly) {
  const u32 known = butterfly % KNOWN(stage);
  return known % RADIX0 * PITCH + known / RADIX0 % RADIX1 * SPAN(1) +
         known / (RADIX0 * RADIX1) * SPAN(2) + butterfly / KNOWN(stage);
}

// In the last stage over columns, neighbouring threads take the four points of a unit of memory.
FUNCTION u32 side_of(u32 item) { return item / 2 % 2; }
FUNCTION u32 butterfly_of(u32 item) { return butterfly_on(side_of(item), item / 4); }

FUNCTION u32 place_of_item(u32 tile_index, u32 item) {
  return place_of_column(2 * tile_index) + item / 4 * (4 * GROUP) + item % 4;
}
#define COLUMN_STRIDE (ROW_CYCLE * 2 * GROUP)

// In the pass over rows, the lines of a block are a row and its partner.
FUNCTION u32 place_of_line(u32 block, u32 line) {
  const u32 row = line == 0 ? block : (HEIGHT * DEPTH - IS_PLUS - block) % (HEIGHT * DEPTH);
  return place_of_row(row % HEIGHT) + place_of_column(row / HEIGHT * LENGTH);
}

#define ROW_BLOCKS (HEIGHT * DEPTH / 2 + !IS_PLUS)
#define ROW_STRIDE (SPAN(0) / GROUP_COLUMNS * GROUP_SIZE)
