#include <omp.h>
#include <stdio.h>

#pragma omp declare target
double root(double value);
#pragma omp end declare target

int main(void) {
  int on_host = 1;
  int kept = 1;
  double sum = 0;
#pragma omp target map(from : on_host) map(to : kept)
  {
    on_host = omp_is_initial_device();
    kept = 0;
  }
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10; ++i) sum += root(i * i * i);
  printf("on_host=%d kept=%d sum=%.0f\n", on_host, kept, sum);
}
