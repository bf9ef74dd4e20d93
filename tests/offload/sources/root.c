#include <math.h>

#pragma omp declare target
double root(double value) { return cbrt(value); }
#pragma omp end declare target
