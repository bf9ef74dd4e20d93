/* Runs the kernels of a program's .cl files from C or C++. Buffers are device memory from
 * <openacc.h>, such as what acc_copyin and acc_malloc return.
 *
 *   hetc_cl_range range = {{1024}, {64}};
 *   HETC_CL_RUN(scale, range, HETC_CL_ARG(buffer), HETC_CL_ARG(factor));
 */

#ifndef HETC_CL_H_
#define HETC_CL_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It has as many dimensions as `global` has sizes before its first zero. A `local` of zeros leaves
 * the size of a work-group open. */
typedef struct {
  size_t global[3];
  size_t local[3];
  size_t offset[3];
} hetc_cl_range;

/* As for clSetKernelArg: a null `value` asks for `bytes` of __local memory. */
typedef struct {
  const void* value;
  size_t bytes;
} hetc_cl_argument;

#define HETC_CL_ARG(variable) {&(variable), sizeof(variable)}
#define HETC_CL_LOCAL(bytes) {NULL, (bytes)}

/* Returns when the kernel has finished. A kernel that no .cl file defines is an error of the link.
 */
#define HETC_CL_RUN(kernel, range, ...)                                                     \
  do {                                                                                      \
    extern const char hetc_cl_kernel_##kernel __asm__("opencl_kernel_" #kernel);            \
    const hetc_cl_argument hetc_cl_arguments[] = {{NULL, 0}, __VA_ARGS__};                  \
    hetc_cl_run(__FILE__, __LINE__, &hetc_cl_kernel_##kernel, range, hetc_cl_arguments + 1, \
                sizeof hetc_cl_arguments / sizeof *hetc_cl_arguments - 1);                  \
  } while (0)

void hetc_cl_run(const char* file, int line, const void* kernel, hetc_cl_range range,
                 const hetc_cl_argument* arguments, size_t count);

#ifdef __cplusplus
}
#endif

#endif /* HETC_CL_H_ */
