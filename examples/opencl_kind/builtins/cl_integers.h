// Integer functions, and those that every type has. Part of cl_builtins.h.

#define CL_SCALAR_BOUNDS(N, T)                                  \
  CL_FUNCTION T##N min(T##N x, T y) { return min(x, (T##N)y); } \
  CL_FUNCTION T##N max(T##N x, T y) { return max(x, (T##N)y); } \
  CL_FUNCTION T##N clamp(T##N x, T y, T z) { return clamp(x, (T##N)y, (T##N)z); }
// As a condition, a scalar counts if it is not zero, and a vector's element by its highest bit.
#define CL_SELECT(N, T, S, U)                                                                 \
  CL_FUNCTION T##N select(T##N x, T##N y, S##N c) { return c ? y : x; }                       \
  CL_FUNCTION T##N select(T##N x, T##N y, U##N c) { return select(x, y, as_##S##N(c)); }      \
  CL_FUNCTION T##N bitselect(T##N x, T##N y, T##N c) {                                        \
    return as_##T##N((U##N)((as_##U##N(x) & ~as_##U##N(c)) | (as_##U##N(y) & as_##U##N(c)))); \
  }
// S and U are the signed and unsigned integers of T's size.
#define CL_ANY_TYPE(T, S, U)                 \
  CL_DEFINE2(T, T, min, y < x ? y : x)       \
  CL_DEFINE2(T, T, max, x < y ? y : x)       \
  CL_DEFINE3(T, T, clamp, min(max(x, y), z)) \
  CL_VECTORS(CL_SCALAR_BOUNDS, T)            \
  CL_WIDTHS(CL_SELECT, T, S, U)

// WIDE holds the product of two T.
#define CL_INTEGER(T, S, U, WIDE, bits)                          \
  CL_ANY_TYPE(T, S, U)                                           \
  CL_DEFINE1(U, T, abs, x < 0 ? -(U)x : x)                       \
  CL_DEFINE2(U, T, abs_diff, (U)max(x, y) - (U)min(x, y))        \
  CL_DEFINE2(T, T, add_sat, __builtin_elementwise_add_sat(x, y)) \
  CL_DEFINE2(T, T, sub_sat, __builtin_elementwise_sub_sat(x, y)) \
  CL_DEFINE2(T, T, hadd, ((WIDE)x + y) >> 1)                     \
  CL_DEFINE2(T, T, rhadd, ((WIDE)x + y + 1) >> 1)                \
  CL_DEFINE2(T, T, mul_hi, ((WIDE)x * y) >> bits)                \
  CL_DEFINE3(T, T, mad_hi, (U)mul_hi(x, y) + (U)z)               \
  CL_DEFINE1(T, T, clz, __builtin_clzg((U)x, bits))              \
  CL_DEFINE1(T, T, popcount, __builtin_popcountg((U)x))          \
  CL_DEFINE2(T, T, rotate, __builtin_rotateleft##bits(x, y))

CL_INTEGER(char, char, uchar, int, 8)
CL_INTEGER(uchar, char, uchar, uint, 8)
CL_INTEGER(short, short, ushort, int, 16)
CL_INTEGER(ushort, short, ushort, uint, 16)
CL_INTEGER(int, int, uint, long, 32)
CL_INTEGER(uint, int, uint, ulong, 32)
CL_INTEGER(long, long, ulong, __int128, 64)
CL_INTEGER(ulong, long, ulong, unsigned __int128, 64)
CL_ANY_TYPE(float, int, uint)
CL_ANY_TYPE(double, long, ulong)

CL_DEFINE2(int, int, mul24, x* y)
CL_DEFINE2(uint, uint, mul24, x* y)
CL_DEFINE3(int, int, mad24, x* y + z)
CL_DEFINE3(uint, uint, mad24, x* y + z)

#define CL_REDUCE(N, T)                                              \
  CL_FUNCTION int any(T##N x) { return __builtin_reduce_or(x) < 0; } \
  CL_FUNCTION int all(T##N x) { return __builtin_reduce_and(x) < 0; }
#define CL_SIGNED(T)                         \
  CL_FUNCTION int any(T x) { return x < 0; } \
  CL_FUNCTION int all(T x) { return x < 0; } \
  CL_VECTORS(CL_REDUCE, T)
CL_SIGNED(char)
CL_SIGNED(short)
CL_SIGNED(int)
CL_SIGNED(long)
