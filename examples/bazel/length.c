// Bazel's own C compiler builds this file.

#include <math.h>
#include <stdio.h>

#include "dot.h"

int main(void) {
  const double x[] = {3, 4, 12};
  printf("length %g\n", sqrt(dot(3, x, x)));
}
