#include "bigmul/ntt_butterflies.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <vector>

namespace quern::bigmul {
namespace {

// Modulo M61, sums wrap around in 64 bits and are not reduced until they must be. So each has bounds, in 1024ths of the
// modulus. ntt_fields.cl has the terms.
constexpr int one_modulus = 1024, narrow_bound = one_modulus + 1, wide_bound = 8 * one_modulus;

struct FieldValue {
  std::string name;
  int low = 0, high = narrow_bound;  // of what has that name
  bool is_negated = false;

  FieldValue operator-() const { return {name, low, high, !is_negated}; }
  int minimum() const { return is_negated ? -high : low; }
  int maximum() const { return is_negated ? -low : high; }
};

// The multiples of the modulus that lift a value from this bound to zero.
int lift_for(int minimum) { return minimum >= 0 ? 0 : (one_modulus - 1 - minimum) / one_modulus; }

class FieldButterflyPrinter {
 public:
  explicit FieldButterflyPrinter(const Field& field) : field_(field), is_lazy_(field.bits() == 61) {}

  std::string print(u32 radix) {
    Points points;
    for (u32 i = 0; i < radix; ++i) points.push_back({let("v[{}].x", i), let("v[{}].y", i)});
    points = radix % 2 == 0 ? transform_even(points) : transform_parts(points);
    for (u32 i = 0; i < radix; ++i)
      code_ += fmt::format("v[{}] = POINT_{}({}, {});\n", i, field_.bits(), wide(points[i][0]), wide(points[i][1]));
    return code_;
  }

 private:
  using Point = std::array<FieldValue, 2>;
  using Points = std::vector<Point>;
  using Values = std::vector<FieldValue>;

  template <class... Args>
  FieldValue let(fmt::format_string<Args...> format, Args&&... args) {
    FieldValue value{fmt::format("t{}", count_++)};
    code_ += fmt::format("const Real_{} {} = {};\n", field_.bits(), value.name,
                         fmt::format(format, std::forward<Args>(args)...));
    return value;
  }

  std::string wide(const FieldValue& a) const {
    if (!is_lazy_) return a.is_negated ? fmt::format("negated_31({})", a.name) : a.name;
    return fmt::format("{} * M61 {} {}", lift_for(a.minimum()), a.is_negated ? '-' : '+', a.name);
  }

  // Leaves the sign to the result.
  template <class Make>
  FieldValue from_magnitude(const FieldValue& a, Make make) {
    const FieldValue result = make(wide(a.is_negated ? -a : a));
    return a.is_negated ? -result : result;
  }

  FieldValue best_form_of(const FieldValue& a) const {
    const auto found = narrowed_.find(a.name);
    return found == narrowed_.end() ? a : a.is_negated ? -found->second : found->second;
  }

  // It must be possible to make it wide with either sign, but a positive one is left that way.
  static bool fits(int minimum, int maximum) { return lift_for(minimum) * one_modulus + maximum <= wide_bound; }

  FieldValue add(FieldValue a, FieldValue b) {
    a = best_form_of(a);
    b = best_form_of(b);
    if (a.is_negated) return b.is_negated ? -add(-a, -b) : add(b, a);
    if (!is_lazy_) return let("{}_31({}, {})", b.is_negated ? "sub" : "add", a.name, b.name);
    const int low = a.low + b.minimum(), high = a.high + b.maximum();
    if (!fits(low, high) || !fits(-high, -low)) {
      const FieldValue& wider = a.high - a.low > b.high - b.low ? a : b;
      narrowed_.emplace(wider.name, let("narrow_61({})", wide(wider.is_negated ? -wider : wider)));
      return add(a, b);
    }
    return {let("{} {} {}", a.name, b.is_negated ? '-' : '+', b.name).name, low, high};
  }

  FieldValue times(const FieldValue& a, u64 constant) {
    return from_magnitude(a,
                          [&](const std::string& x) { return let("times_{}({}, {}ul)", field_.bits(), x, constant); });
  }

  FieldValue over_root_of_two(const FieldValue& a) {
    return from_magnitude(a, [&](const std::string& x) { return let("over_root_of_two_{}({})", field_.bits(), x); });
  }

  Point turn(const Point& a, size_t k, size_t n) {
    if (k == 0) return a;
    if (4 * k >= n) return turn({a[1], -a[0]}, k - n / 4, n);
    if (8 * k == n) return {over_root_of_two(add(a[0], a[1])), over_root_of_two(add(a[1], -a[0]))};
    const auto [x, y] = field_.root(k, n);
    const auto dot = [&](u64 w, u64 v) {
      return let("dot_{}({}, {}ul, {}, {}ul)", field_.bits(), wide(a[0]), w, wide(a[1]), v);
    };
    return {dot(x, field_.sub(0, y)), dot(y, x)};
  }

  Points transform_even(const Points& x) {
    const size_t n = x.size();
    if (n == 1) return x;
    Points sums, differences, out;
    for (size_t j = 0; j < n / 2; ++j) {
      const Point &a = x[j], &b = x[j + n / 2];
      sums.push_back({add(a[0], b[0]), add(a[1], b[1])});
      differences.push_back(turn({add(a[0], -b[0]), add(a[1], -b[1])}, j, n));
    }
    sums = transform_even(sums);
    differences = transform_even(differences);
    for (size_t k = 0; k < n; ++k) out.push_back((k % 2 == 0 ? sums : differences)[k / 2]);
    return out;
  }

  // Odd roots are real, so the two parts of the points never meet.
  Points transform_parts(Points points) {
    for (const size_t part : {0u, 1u}) {
      Values values;
      for (const Point& point : points) values.push_back(point[part]);
      values = values.size() == 3   ? transform_3(values)
               : values.size() == 7 ? transform_7(values)
                                    : transform_9(values);
      for (size_t k = 0; k < values.size(); ++k) points[k][part] = values[k];
    }
    return points;
  }

  // With 1 + w + w^2 = 0, one product is enough.
  Values transform_3(const Values& x) {
    const FieldValue product = times(add(x[1], -x[2]), field_.odd_root(1, 3));
    return {add(add(x[0], x[1]), x[2]), add(add(x[0], -x[2]), product), add(add(x[0], -x[1]), -product)};
  }

  Values transform_9(const Values& x) {
    std::array<Values, 3> parts;
    for (size_t a = 0; a < 3; ++a) parts[a] = transform_3({x[a], x[a + 3], x[a + 6]});
    Values out(9);
    for (size_t k = 0; k < 3; ++k) {
      const auto turned = [&](size_t a) {
        return k == 0 ? parts[a][k] : times(parts[a][k], field_.odd_root(a * k, 9));
      };
      const Values across = transform_3({parts[0][k], turned(1), turned(2)});
      for (size_t b = 0; b < 3; ++b) out[k + 3 * b] = across[b];
    }
    return out;
  }

  // u[k] = base + the sum of c[j + k] s[j], with indices modulo 3, in four products. `total` is the sum of s.
  Values correlate(const Values& s, const FieldValue& total, std::array<u64, 3> c, const FieldValue* base) {
    const u64 mean = field_.mul(field_.add(field_.add(c[0], c[1]), c[2]), field_.inverse(3));
    const FieldValue a = add(s[0], -s[2]), b = add(s[1], -s[2]), both = times(add(a, b), field_.sub(c[1], mean));
    const FieldValue first = add(both, times(a, field_.sub(c[0], c[1])));
    const FieldValue second = add(both, times(b, field_.sub(c[2], c[1])));
    const FieldValue common = base != nullptr ? add(*base, times(total, mean)) : times(total, mean);
    return {add(common, first), add(common, second), add(add(common, -first), -second)};
  }

  // Winograd's: the indices 1, 2 and 4 are a cycle, and the others are their negatives.
  Values transform_7(const Values& x) {
    Values sums, differences, out(7);
    std::array<u64, 3> cosines{}, sines{};
    for (u32 j = 0; j < 3; ++j) {
      const u32 at = 1u << j;
      sums.push_back(add(x[at], x[7 - at]));
      differences.push_back(add(x[at], -x[7 - at]));
      cosines[j] = field_.mul(field_.add(field_.odd_root(at, 7), field_.odd_root(7 - at, 7)), field_.inverse(2));
      sines[j] = field_.sub(field_.odd_root(at, 7), cosines[j]);
    }
    const FieldValue total = add(add(sums[0], sums[1]), sums[2]);
    out[0] = add(x[0], total);
    const Values even = correlate(sums, total, cosines, x.data());
    const Values odd = correlate(differences, add(add(differences[0], differences[1]), differences[2]), sines, nullptr);
    for (u32 k = 0; k < 3; ++k) out[1u << k] = add(even[k], odd[k]), out[7 - (1u << k)] = add(even[k], -odd[k]);
    return out;
  }

  const Field& field_;
  bool is_lazy_;
  std::map<std::string, FieldValue> narrowed_;
  std::string code_;
  u32 count_ = 0;
};

}  // namespace

std::string print_butterflies(const Field& field, const std::set<u32>& radices) {
  std::string code = fmt::format("FUNCTION void dft_{0}(Point_{0}* v, u32 radix) {{\n", field.bits());
  for (const u32 radix : radices)
    if (radix != 1)
      code += fmt::format("if (radix == {}) {{\n{}}}\n", radix, FieldButterflyPrinter(field).print(radix));
  return code + "}\n";
}

}  // namespace quern::bigmul
