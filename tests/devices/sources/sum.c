// Sums as many thousands of numbers as its argument says, and names its device.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const long count = 1000 * (argc > 1 ? atol(argv[1]) : 1);
  double* values = malloc(count * sizeof(double));
  double sum = 0;
#pragma acc parallel loop create(values[0 : count]) reduction(+ : sum)
  for (long i = 0; i < count; ++i) sum += values[i] = 2;
  const acc_device_t type = acc_get_device_type();
  printf("sum %g on %s, streams %d %d\n", sum,
         acc_get_property_string(acc_get_device_num(type), type, acc_property_name),
         acc_get_cuda_stream(1) != NULL, acc_get_hip_stream(1) != NULL);
  free(values);
}
