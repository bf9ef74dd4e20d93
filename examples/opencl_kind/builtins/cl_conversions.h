// convert_T, vloadN and vstoreN. Part of cl_builtins.h.

#define CL_FROM_INTEGERS(M, ...) \
  M(char, __VA_ARGS__)           \
  M(uchar, __VA_ARGS__)          \
  M(short, __VA_ARGS__)          \
  M(ushort, __VA_ARGS__)         \
  M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define CL_FROM_REALS(M, ...) M(float, __VA_ARGS__) M(double, __VA_ARGS__)

#define CL_CONVERT_VECTOR(N, T, R, mode) \
  CL_FUNCTION R##N convert_##R##N##mode(T##N x) CL_EACH(N, R, convert_##R##mode(x[i]))
#define CL_CONVERT(T, R, mode, value)                    \
  CL_FUNCTION R convert_##R##mode(T x) { return value; } \
  CL_VECTORS(CL_CONVERT_VECTOR, T, R, mode)

#define CL_INTEGER_TO_INTEGER(T, R, least, most) \
  CL_CONVERT(T, R, , (R)x)                       \
  CL_CONVERT(                                    \
      T, R, _sat,                                \
      x < 0 ? ((long)x < (long)least ? least : (R)x) : ((ulong)x > (ulong)most ? most : (R)x))
#define CL_ROUNDED(T, R, mode, round)                         \
  CL_CONVERT(T, R, mode, (R)__builtin_elementwise_##round(x)) \
  CL_CONVERT(T, R, _sat##mode, convert_##R##_sat(__builtin_elementwise_##round(x)))
#define CL_REAL_TO_INTEGER(T, R, least, most)                                             \
  CL_CONVERT(T, R, , (R)x)                                                                \
  CL_CONVERT(T, R, _sat, x != x ? 0 : x <= (T)least ? least : x >= (T)most ? most : (R)x) \
  CL_ROUNDED(T, R, _rte, roundeven)                                                       \
  CL_ROUNDED(T, R, _rtz, trunc)                                                           \
  CL_ROUNDED(T, R, _rtp, ceil)                                                            \
  CL_ROUNDED(T, R, _rtn, floor)
#define CL_TO_INTEGER(R, least, most)                     \
  CL_FROM_INTEGERS(CL_INTEGER_TO_INTEGER, R, least, most) \
  CL_FROM_REALS(CL_REAL_TO_INTEGER, R, least, most)

CL_TO_INTEGER(char, CHAR_MIN, CHAR_MAX)
CL_TO_INTEGER(uchar, 0, UCHAR_MAX)
CL_TO_INTEGER(short, SHRT_MIN, SHRT_MAX)
CL_TO_INTEGER(ushort, 0, USHRT_MAX)
CL_TO_INTEGER(int, INT_MIN, INT_MAX)
CL_TO_INTEGER(uint, 0, UINT_MAX)
CL_TO_INTEGER(long, LONG_MIN, LONG_MAX)
CL_TO_INTEGER(ulong, 0, ULONG_MAX)
CL_FROM_INTEGERS(CL_CONVERT, float, , (float)x)
CL_FROM_REALS(CL_CONVERT, float, , (float)x)
CL_FROM_INTEGERS(CL_CONVERT, double, , (double)x)
CL_FROM_REALS(CL_CONVERT, double, , (double)x)

#define CL_LOAD(SPACE, N, T) \
  CL_FUNCTION T##N vload##N(size_t at, const SPACE T* p) CL_EACH(N, T, p[at * N + i])
#define CL_STORE(SPACE, N, T)                                 \
  CL_FUNCTION void vstore##N(T##N x, size_t at, SPACE T* p) { \
    for (int i = 0; i < N; ++i) p[at * N + i] = x[i];         \
  }
#define CL_LOAD_AND_STORE(N, T) \
  CL_LOAD(__constant, N, T) CL_SPACES(CL_LOAD, N, T) CL_SPACES(CL_STORE, N, T)
#define CL_IN_ALL_VECTORS(T, M) CL_VECTORS(M, T)
CL_FROM_INTEGERS(CL_IN_ALL_VECTORS, CL_LOAD_AND_STORE)
CL_FROM_REALS(CL_IN_ALL_VECTORS, CL_LOAD_AND_STORE)
