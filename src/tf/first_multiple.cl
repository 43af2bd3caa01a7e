// For GPUs and the host alike. A prime's entry in the sieve's table has the prime, its inverse modulo 2^32, and a slope
// and a constant in Montgomery's form.

// Of the rows from k on, the first whose candidate is a multiple of the prime. k is k0 + 2^32 k12.
FUNCTION u32 first_multiple(u32 k0, u64 k12, u32 prime, u32 inverse, u32 slope, u32 constant_term) {
  const u64 once = k12 + (prime - MUL_HIGH32(k0 * inverse, prime));
  const u32 twice = (u32)(once >> 32) + prime - MUL_HIGH32((u32)once * inverse, prime);
  const u64 sum = (u64)twice * slope + constant_term;
  const u32 row = (u32)(sum >> 32) - MUL_HIGH32((u32)sum * inverse, prime);
  return row < row + prime ? row : row + prime;
}

// The bits of a number of two halves, from `at` on.
FUNCTION u64 bits_from(u64 low, u64 high, u32 at) {
  return at >= 64 ? high >> (at - 64) : low >> at | high << 1 << (63 - at);
}
