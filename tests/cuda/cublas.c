// cuBLAS on the data of OpenACC, in order with the regions and copies of the same queue.

#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1 << 22 };

static void require(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  printf("cuBLAS reports status %d\n", status);
  exit(1);
}

// Nothing but the stream orders the steps.
static int count_wrong_values(cublasHandle_t handle, int queue) {
  double* x = malloc(kCount * sizeof *x);
  double* y = malloc(kCount * sizeof *y);
  const double three = 3;
  for (int i = 0; i < kCount; i++) y[i] = 1;
  require(cublasSetStream(handle, acc_get_cuda_stream(queue)));
#pragma acc enter data create(x[0 : kCount]) copyin(y[0 : kCount]) async(queue)
#pragma acc parallel loop present(x[0 : kCount]) async(queue)
  for (int i = 0; i < kCount; i++) x[i] = i;
#pragma acc host_data use_device(x, y)
  require(cublasDaxpy(handle, kCount, &three, x, 1, y, 1));
#pragma acc parallel loop present(y[0 : kCount]) async(queue)
  for (int i = 0; i < kCount; i++) y[i] *= 2;
#pragma acc exit data delete(x[0 : kCount]) copyout(y[0 : kCount]) async(queue)
#pragma acc wait
  int wrong = 0;
  for (int i = 0; i < kCount; i++) wrong += y[i] != 6.0 * i + 2;
  if (wrong != 0) printf("queue %d: %d values are wrong\n", queue, wrong);
  free(x);
  free(y);
  return wrong;
}

int main(void) {
  acc_init(acc_device_nvidia);
  cublasHandle_t handle;
  require(cublasCreate(&handle));
  int wrong = count_wrong_values(handle, acc_async_sync);
  wrong += count_wrong_values(handle, 1);
  wrong += count_wrong_values(handle, acc_async_noval);
  require(cublasDestroy(handle));
  return wrong != 0;
}
