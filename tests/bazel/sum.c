#include <square.h>

int sum_of_squares(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 1; i <= kSide; i++) sum += square_on_device(i);
  return sum;
}
