// Complex numbers over a field, where -1 has no square root. This text is there twice, with 61 and 31 for F.
// Roots of unity whose order is a power of two lie on the unit circle, so their conjugates are their inverses.

FUNCTION Point_F point_sum_F(Point_F a, Point_F b) { return POINT_F(add_F(a.x, b.x), add_F(a.y, b.y)); }
FUNCTION Point_F point_difference_F(Point_F a, Point_F b) { return POINT_F(sub_F(a.x, b.x), sub_F(a.y, b.y)); }
FUNCTION Point_F narrowed_F(Point_F a) { return POINT_F(narrow_F(a.x), narrow_F(a.y)); }
FUNCTION Point_F as_factor_F(Point_F a) { return POINT_F(factor_F(a.x), factor_F(a.y)); }

// Of a wide point and a factor.
FUNCTION Point_F mul_F(Point_F a, Point_F w) {
  return POINT_F(dot_F(a.x, w.x, negated_F(a.y), w.y), dot_F(a.x, w.y, a.y, w.x));
}
FUNCTION Point_F mul_by_conjugate_F(Point_F a, Point_F w) {
  return POINT_F(dot_F(a.x, w.x, a.y, w.y), dot_F(negated_F(a.x), w.y, a.y, w.x));
}

// Of a narrow point.
FUNCTION Point_F squared_F(Point_F a) {
  return POINT_F(product_F(add_F(a.x, a.y), narrow_F(sub_F(a.x, a.y))), product_F(add_F(a.x, a.x), a.y));
}

// Narrow to wide. Defined by the generated code.
FUNCTION void dft_F(Point_F* v, u32 radix);

FUNCTION void inverse_dft_F(Point_F* v, u32 radix) {
  dft_F(v, radix);
  UNROLL
  for (u32 i = 1; 2 * i < radix; ++i) {
    const Point_F low = v[i];
    v[i] = v[radix - i];
    v[radix - i] = low;
  }
}

// Wide to wide. Without twiddles, `w` is not read.
FUNCTION void forward_butterfly_F(Point_F* v, const Point_F* w, u32 radix, bool has_twiddles) {
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = i != 0 && has_twiddles ? mul_F(v[i], w[i]) : narrowed_F(v[i]);
  dft_F(v, radix);
}

// Narrow to narrow.
FUNCTION void inverse_butterfly_F(Point_F* v, const Point_F* w, u32 radix, bool has_twiddles) {
  inverse_dft_F(v, radix);
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = i != 0 && has_twiddles ? mul_by_conjugate_F(v[i], w[i]) : narrowed_F(v[i]);
}

// A buffer has all its points modulo M61, and then as many modulo M31.
#define PART_F(buffer, points) ((GLOBAL Point_F*)((buffer) + (sizeof(Real_F) == 8 ? 0 : (points))))
#define DATA_F(buffer) PART_F(buffer, PLANES * HEIGHT * DEPTH * WIDTH)
