#include <openacc.h>
#include <stdio.h>

#ifdef ONLY_IN_LARGEST
#error "local_defines reached a dependent target"
#endif

int sum_of_squares(void);
int largest_square(void);

int main(void) {
  const int sum = sum_of_squares();
  const int largest = largest_square();
  printf("sum %d, largest %d\n", sum, largest);
  return sum != 338350 || largest != 10000 || acc_get_device_type() == acc_device_host;
}
