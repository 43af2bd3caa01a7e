#include "bigmul/butterflies.h"

#include <fmt/core.h>

#include <numbers>
#include <numeric>
#include <vector>

namespace quern::bigmul {
namespace {

using Names = std::vector<std::string>;

class ButterflyPrinter {
 public:
  std::string print(u32 radix) {
    Names inputs;
    for (u32 i = 0; i < radix; ++i) inputs.push_back(let("v[{}]", i));
    for (u32 i = 0; const std::string& output : transform(inputs)) code_ += fmt::format("v[{}] = {};\n", i++, output);
    return code_;
  }

 private:
  template <class... Args>
  std::string let(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fmt::format("t{}", count_++);
    code_ += fmt::format("const Complex {} = {};\n", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  // The scaling comes last, where the compiler fuses it into the additions that follow.
  std::string turn(std::string x, size_t k, size_t n) {
    const size_t quarters = (8 * k + n) / (2 * n);
    for (size_t i = 0; i < quarters % 4; ++i) x = let("times_minus_i({})", x);
    if (4 * k == quarters * n) return x;
    const auto rest = root_of_unity(4 * (k + n) - quarters * n, 4 * n);
    return let("scale(scale_add(times_minus_i({0}), {1:a}, {0}), {2:a})", x, double(-rest.imag() / rest.real()),
               double(rest.real()));
  }

  // Points j and n - j meet the same cosines, and opposite sines.
  Names transform_odd_prime(const Names& x) {
    const size_t n = x.size();
    Names sums(n), differences(n), out(n, x[0]);
    for (size_t j = 1; 2 * j < n; ++j) {
      sums[j] = let("add({}, {})", x[j], x[n - j]);
      differences[j] = let("times_minus_i(sub({}, {}))", x[j], x[n - j]);
      out[0] = let("add({}, {})", out[0], sums[j]);
    }
    for (size_t k = 1; 2 * k < n; ++k) {
      const long double sine = -root_of_unity(k, n).imag();
      std::string even = x[0], odd = differences[1];
      for (size_t j = 1; 2 * j < n; ++j) {
        const auto root = root_of_unity(j * k, n);
        even = let("scale_add({}, {:a}, {})", sums[j], double(root.real()), even);
        if (j > 1) odd = let("scale_add({}, {:a}, {})", differences[j], double(-root.imag() / sine), odd);
      }
      out[k] = let("scale_add({}, {:a}, {})", odd, double(sine), even);
      out[n - k] = let("scale_add({}, {:a}, {})", odd, double(-sine), even);
    }
    return out;
  }

  // Coprime factors need no twiddles between them (Good and Thomas); others do (Cooley and Tukey).
  Names transform(const Names& x) {
    const size_t n = x.size();
    if (n == 2) return {let("add({}, {})", x[0], x[1]), let("sub({}, {})", x[0], x[1])};
    if (n == 3 || n == 5) return transform_odd_prime(x);
    const size_t prime = n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : 5;
    size_t outer = prime;
    while (n % (outer * prime) == 0) outer *= prime;
    const bool coprime = outer != n;
    if (!coprime) outer = prime;
    const size_t inner = n / outer;

    std::vector<Names> parts;
    for (size_t a = 0; a < outer; ++a) {
      Names part;
      for (size_t b = 0; b < inner; ++b) part.push_back(x[(a * (coprime ? inner : 1) + b * outer) % n]);
      parts.push_back(transform(part));
    }
    Names out(n);
    for (size_t k = 0; k < inner; ++k) {
      Names across;
      for (size_t a = 0; a < outer; ++a) across.push_back(turn(parts[a][k], coprime ? 0 : a * k, n));
      across = transform(across);
      for (size_t at = k; at < n; at += inner) out[at] = across[coprime ? at % outer : at / inner];
    }
    return out;
  }

  std::string code_;
  u32 count_ = 0;
};

}  // namespace

std::complex<long double> root_of_unity(u64 k, u64 n) {
  k %= n;
  const u64 quarters = (8 * k + n) / (2 * n);
  const long double angle = std::numbers::pi_v<long double> / 2 * (static_cast<long double>(4 * k) - quarters * n) / n;
  std::complex<long double> root(std::cos(angle), -std::sin(angle));
  for (u64 i = 0; i < quarters; ++i) root = {root.imag(), -root.real()};
  return root;
}

std::string print_butterflies(const std::set<u32>& radices) {
  std::string code = "FUNCTION void dft(Complex* v, u32 radix) {\n";
  for (const u32 radix : radices)
    code += fmt::format("if (radix == {}) {{\n{}}}\n", radix, ButterflyPrinter().print(radix));
  return code + "}\n";
}

}  // namespace quern::bigmul
