// Namespaces, classes, strings, templates, lambdas, references and recursion.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <string_view>

namespace mill::hashing {
using hash_t = std::uint64_t;

constexpr auto make_table() {
  std::array<hash_t, 16> table{};
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = (i + 1) * 0x9e3779b97f4a7c15ull;
  return table;
}

template <typename T>
constexpr T spin(T x, int by = 13) noexcept { return x << by | x >> (8 * sizeof(T) - by); }

constexpr hash_t fnv(const char* s, hash_t h = 0xcbf29ce484222325) { return *s ? fnv(s + 1, (h ^ *s) * 0x100000001b3) : h; }

class Hasher {
 public:
  [[nodiscard]] static hash_t of(std::string name) {
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::tolower(c); });
    for (auto& c : name)
      if (c == '\\') c = '/';
    if (name.empty() || name[0] != '/') name = "/" + name;
    name += ".x";
    hash_t h{fnv(name.c_str())};
    for (const char c : std::string_view(name).substr(1)) mix(h, c);
    return h + std::accumulate(name.begin(), name.end(), 7u, [&](auto sum, char c) { return spin(sum) + c; });
  }

 private:
  static constexpr auto table = make_table();
  static void mix(hash_t& h, const char& c) { h = spin<hash_t>(h, 5) ^ Hasher::table[c & 15]; }
};
}  // namespace mill::hashing

int main(int count, char** texts) {
  for (int i = 1; i < count; ++i) std::printf("%016llx\n", (unsigned long long)mill::hashing::Hasher::of(texts[i]));
}
