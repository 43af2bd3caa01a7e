// Runs generated NEON code under qemu-user, for tests on other processors.
//
// Standard input gives the code, and then for each call the function and count, the frame, the uniforms, the columns
// and seven tables. Each is a length in words and then the words. The answer is the result and the frame.
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using Words = std::vector<std::uint32_t>;

static Words receive() {
  std::uint32_t size = 0;
  if (std::fread(&size, 4, 1, stdin) != 1) std::exit(0);
  Words words(size);
  if (std::fread(words.data(), 4, size, stdin) != size) std::exit(1);
  return words;
}

int main() {
  const Words code = receive();
  void* pages = mmap(nullptr, 4 * code.size(), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char* start = static_cast<char*>(std::memcpy(pages, code.data(), 4 * code.size()));
  __builtin___clear_cache(start, start + 4 * code.size());
  for (;;) {
    const Words call = receive();
    Words frame = receive();
    const Words uniforms = receive(), columns = receive();
    std::array<Words, 7> contents;
    std::array<const void*, 7> tables{};
    for (size_t k = 0; k < tables.size(); ++k) tables[k] = (contents[k] = receive()).data();
    using Function = std::uint32_t(void*, const void*, const void*, const void*, std::uint32_t);
    const std::uint32_t result = reinterpret_cast<Function*>(start + call[0])(frame.data(), uniforms.data(),
                                                                              tables.data(), columns.data(), call[1]);
    std::fwrite(&result, 4, 1, stdout);
    std::fwrite(frame.data(), 4, frame.size(), stdout);
    std::fflush(stdout);
  }
}
