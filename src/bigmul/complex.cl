// Complex numbers in double precision.

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT ON
#define COMPLEX(x, y) ((double2)(x, y))
#define LOW_WORD(a) as_int2(a).x
#define HIGH_WORD(a) as_int2(a).y
#define FROM_WORDS(high, low) as_double((int2)(low, high))
#else
#define COMPLEX make_double2
#define LOW_WORD __double2loint
#define HIGH_WORD __double2hiint
#define FROM_WORDS __hiloint2double
#endif

typedef double2 Complex;
typedef Complex Cell;

FUNCTION Complex add(Complex a, Complex b) { return COMPLEX(a.x + b.x, a.y + b.y); }
FUNCTION Complex sub(Complex a, Complex b) { return COMPLEX(a.x - b.x, a.y - b.y); }
FUNCTION Complex scale(Complex a, double by) { return COMPLEX(a.x * by, a.y * by); }
FUNCTION Complex conjugate(Complex a) { return COMPLEX(a.x, -a.y); }
FUNCTION Complex swapped(Complex a) { return COMPLEX(a.y, a.x); }
FUNCTION Complex times_minus_i(Complex a) { return COMPLEX(a.y, -a.x); }
FUNCTION Complex mul(Complex a, Complex b) { return COMPLEX(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
FUNCTION Complex scale_add(Complex a, double by, Complex c) { return COMPLEX(fma(a.x, by, c.x), fma(a.y, by, c.y)); }
FUNCTION Complex mul_add(Complex a, Complex b, Complex c) {
  return COMPLEX(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

#if IS_NVIDIA
FUNCTION Complex fetch(GLOBAL const Complex* from) {
  double x, y;
  asm volatile("ld.global" UNCACHED ".v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
  return COMPLEX(x, y);
}
FUNCTION void put(GLOBAL Complex* to, Complex a) {
  asm volatile("st.global" UNCACHED ".v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(a.x), "d"(a.y));
}
#else
FUNCTION Complex fetch(GLOBAL const Complex* from) { return *from; }
FUNCTION void put(GLOBAL Complex* to, Complex a) { *to = a; }
#endif

// Defined by the generated code.
FUNCTION void dft(Complex* v, u32 radix);

FUNCTION void inverse_dft(Complex* v, u32 radix) {
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = swapped(v[i]);
  dft(v, radix);
  UNROLL
  for (u32 i = 0; i < radix; ++i) v[i] = swapped(v[i]);
}
