// What the passes over columns of both transforms need to carry.

#define TILES (WIDTH * DEPTH / 2)
#define CARRIES (TASK == CARRY || TASK == TRIPLE)
#define ROWS (PLANES * HEIGHT)
#define WORDS (4 * TILES * ROWS)

// NVIDIA's compiler does not find the single instructions for these.
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
FUNCTION i64 join_words(i32 high, i32 low) {
  i64 joined;
  asm("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(low), "r"(high));
  return joined;
}
FUNCTION i32 low_bits(i32 x, u32 bits) {
  asm("szext.clamp.s32 %0, %0, %1;" : "+r"(x) : "r"(bits));
  return x;
}
#else
FUNCTION i64 join_words(i32 high, i32 low) { return (i64)((u64)(u32)high << 32 | (u32)low); }
FUNCTION i32 low_bits(i32 x, u32 bits) { return (i32)((u32)x << (32 - bits)) >> (32 - bits); }
#endif

// Carries go from block to block through mailboxes, one for each tile and row. A carry is its own flag, so no fence
// is needed; and whoever takes it empties the box.
#define EMPTY ((Carry)((u64)1 << (8 * sizeof(Carry) - 1)))
#if STEERS_CACHE
// Or the residue would push the boxes out between two passes. Wide ones would push out too much of the residue.
FUNCTION u64 evict_last() {
  u64 policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
  return policy;
}
#define HELD ".relaxed.gpu.global.L2::cache_hint.b32"
FUNCTION void POST(i32* box, i32 carry) {
  asm volatile("st" HELD " [%0], %1, %2;" ::"l"(box), "r"(carry), "l"(evict_last()));
}
FUNCTION i32 PEEK(i32* box) {
  i32 carry;
  asm volatile("ld" HELD " %0, [%1], %2;" : "=r"(carry) : "l"(box), "l"(evict_last()));
  return carry;
}
FUNCTION void POST(volatile i64* box, i64 carry) { *box = carry; }
FUNCTION i64 PEEK(volatile i64* box) { return *box; }
#elif IS_NVIDIA
#define POST(box, carry) (*(volatile GLOBAL Carry*)(box) = (carry))
#define PEEK(box) (*(volatile GLOBAL Carry*)(box))
#elif defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define POST atom_xchg
#define PEEK(box) atom_add(box, (Carry)0)
#else
// A wide carry goes in two halves, and each is its own flag.
FUNCTION void POST(GLOBAL Carry* box, i64 carry) {
  GLOBAL i32* words = (GLOBAL i32*)box;
  atomic_xchg(words, (i32)(sizeof(Carry) == 4 || carry == EMPTY ? carry : (carry & 0x3fffffff) + 1));
  if (sizeof(Carry) == 8) atomic_xchg(words + 1, (i32)(carry >> (carry == EMPTY ? 32 : 30)));
}
FUNCTION Carry PEEK(GLOBAL Carry* box) {
  const i32 low = atomic_add((GLOBAL i32*)box, 0);
  if (sizeof(Carry) == 4) return low;
  const i32 high = atomic_add((GLOBAL i32*)box + 1, 0);
  return low == 0 || high == INT_MIN ? EMPTY : (i64)high * 0x40000000 + low - 1;
}
#endif

FUNCTION void take(Carry* carries, GLOBAL Carry* boxes, u32 count, u32 stride) {
  for (bool waits = true; waits;) {
    waits = false;
    UNROLL
    for (u32 i = 0; i < count; ++i) waits |= (carries[i] = PEEK(boxes + i * stride)) == EMPTY;
  }
  UNROLL
  for (u32 i = 0; i < count; ++i) POST(boxes + i * stride, EMPTY);
}

typedef struct {
  u32 worst_error, next_ticket, shifts[2];
} Counters;

// A block waits only for the one with the ticket before its own, which is therefore running, whatever the order in
// which blocks are started. The first tile needs the last one's carries, so it is done twice: ticket 0 only posts its
// carries, and ticket TILES finishes it.
FUNCTION u32 draw_ticket(IN_SHARED u32* drawn, GLOBAL Counters* counters) {
  if (THREAD == 0) {
    *drawn = ATOMIC_ADD(&counters->next_ticket, 1u);
    if (*drawn == TILES) counters->next_ticket = 0;
  }
  BARRIER;
  return *drawn;
}

// The first tile must have been read before it is written.
FUNCTION void guard_first_tile(GLOBAL Carry* boxes, u32 ticket) {
  Carry was_read = 0;
  if (THREAD == 0 && ticket == 0) POST(boxes, was_read);
  if (THREAD == 0 && ticket == TILES) take(&was_read, boxes, 1, 1);
}

// Going back after an error starts with a load, and the error may have been in the mailboxes.
FUNCTION void empty_mailboxes(GLOBAL Carry* boxes, GLOBAL Counters* counters) {
  FOR_EACH_ITEM(row, ROWS) boxes[BLOCK * ROWS + row] = boxes[(BLOCK + 1) * ROWS + row] = EMPTY;
  if (BLOCK == 0 && THREAD == 0) counters->next_ticket = 0;
}

// A recorded launch finds its shift on the device, where the launch before it has left that.
FUNCTION u32 pass_on_shift(Arguments arguments, GLOBAL Counters* counters, u32 ticket) {
  const bool is_stored = arguments.shift >> 31 != 0;
  const u32 shift = is_stored ? counters->shifts[arguments.shift % 2] : arguments.shift;
  if (ticket == 0 && THREAD == 0) counters->shifts[is_stored && arguments.shift % 2 == 0] = 2 * shift % EXPONENT;
  return shift;
}

FUNCTION u32 word_of_bit(u32 bit) { return (u64)bit * WORDS / EXPONENT; }
FUNCTION u32 start_of_word(u32 word) { return ((u64)word * EXPONENT + (WORDS - 1)) / WORDS; }
