/* A table that main fills, old-style parameters, and macros. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define POLY 0xEDB88320u
#define STEP(c) ((c) & 1 ? POLY ^ ((c) >> 1) : (c) >> 1)
#define TWICE(x) \
  x;             \
  x
#define NAMED(a, b) a##_##b
#if defined(_MSC_VER) || __cplusplus < 1
#define ROTATE(x, r) this is never read
#else
#define ROTATE(x, r) (((x) << (r)) | ((x) >> (32 - (r))))
#endif

typedef struct {
  uint32_t sum, words[2];
} State;
enum { FIRST = 3, SECOND };

static uint32_t NAMED(crc, table)[256];

void make_table(void) {
  for (int n = 0; n < 256; n++) {
    uint32_t c = n;
    for (int k = 0; k < 4; k++) { TWICE(c = STEP(c)); }
    crc_table[n] = c;
  }
}

static void stir(State* state, const unsigned char** at, size_t* left) {
  uint32_t word = 0;
  size_t n = *left < sizeof word ? *left : sizeof(word);
  memcpy(&word, *at, n);
  state->words[*left & 1] ^= ROTATE(word, FIRST + SECOND);
  *at += n, *left -= n;
}

uint32_t digest(const char* name) {
  char buffer[64];
  union { const char* pointer; size_t number; } u;
  State state = {~0u, {1, 2}};
  strncpy(buffer, name, sizeof buffer);
  u.pointer = buffer;
  for (char* p = buffer; *p; p++) {
    if (*p == '\\') *p = '/';
    state.sum = crc_table[(state.sum ^ *p) & 0xff] ^ (state.sum >> 8);
  }
  const unsigned char* at = (const unsigned char*)name;
  for (size_t left = strlen(name); left != 0;) stir(&state, &at, &left);
  return state.sum + state.words[0] * 3 + state.words[1] + (u.number != 0);
}

int main(int count, char** texts) {
  make_table();
  for (int i = 1; i < count; ++i) printf("%08x\n", digest(texts[i]));
}
