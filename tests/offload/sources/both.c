// OpenACC and OpenMP in one function.

#include <omp.h>
#include <stdio.h>
#ifdef _OPENACC
#include <openacc.h>
#endif

int main(void) {
  int acc = 0;
  int omp = 0;
  int on_host = 1;
#pragma acc parallel loop reduction(+ : acc)
  for (int i = 1; i <= 10; ++i) acc += acc_on_device(acc_device_not_host) ? i : 0;
#pragma omp target teams distribute parallel for reduction(+ : omp) map(on_host)
  for (int i = 1; i <= 10; ++i) {
    omp += i;
    if (i == 1) on_host = omp_is_initial_device();
  }
  printf("acc=%d omp=%d on_host=%d\n", acc, omp, on_host);
}
