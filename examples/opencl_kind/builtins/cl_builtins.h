// OpenCL C's built-in functions, which the kind puts before each .cl file. Clang declares those
// that are not defined here, and the kind reports their use.

#ifndef CL_BUILTINS_H_
#define CL_BUILTINS_H_

#pragma clang system_header

#include <opencl-c-base.h>

#define CL_FUNCTION static inline __attribute__((overloadable))
// The declaration of a function of the host: the C library's, or launch.cc's.
#define CL_HOST(name) __asm__("host." #name)

// Each calls a macro for all of a set of widths, types or address spaces.
#define CL_VECTORS(M, ...) \
  M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define CL_WIDTHS(M, ...) M(, __VA_ARGS__) CL_VECTORS(M, __VA_ARGS__)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define CL_SPACES(M, ...)  \
  M(__global, __VA_ARGS__) \
  M(__local, __VA_ARGS__) M(__private, __VA_ARGS__) M(__generic, __VA_ARGS__)
#else
#define CL_SPACES(M, ...) M(__global, __VA_ARGS__) M(__local, __VA_ARGS__) M(__private, __VA_ARGS__)
#endif

// The vector form of a scalar function, which returns R and takes T.
#define CL_EACH(N, R, element)                  \
  {                                             \
    R##N r;                                     \
    for (int i = 0; i < N; ++i) r[i] = element; \
    return r;                                   \
  }
#define CL_MAP1(N, R, T, name) CL_FUNCTION R##N name(T##N x) CL_EACH(N, R, name(x[i]))
#define CL_MAP2(N, R, T, name) CL_FUNCTION R##N name(T##N x, T##N y) CL_EACH(N, R, name(x[i], y[i]))
#define CL_MAP3(N, R, T, name) \
  CL_FUNCTION R##N name(T##N x, T##N y, T##N z) CL_EACH(N, R, name(x[i], y[i], z[i]))

// A function in all widths, from its value for the scalars x, y and z.
#define CL_DEFINE1(R, T, name, value)       \
  CL_FUNCTION R name(T x) { return value; } \
  CL_VECTORS(CL_MAP1, R, T, name)
#define CL_DEFINE2(R, T, name, value)            \
  CL_FUNCTION R name(T x, T y) { return value; } \
  CL_VECTORS(CL_MAP2, R, T, name)
#define CL_DEFINE3(R, T, name, value)                 \
  CL_FUNCTION R name(T x, T y, T z) { return value; } \
  CL_VECTORS(CL_MAP3, R, T, name)

#include "cl_conversions.h"
#include "cl_integers.h"
#include "cl_math.h"
#include "cl_work_items.h"

#endif  // CL_BUILTINS_H_
