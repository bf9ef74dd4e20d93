// Each argument is a way to go wrong on a GPU. The tests know these lines' numbers.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void trap_if(int stops, int queue) {
#line 100
#pragma acc serial async(queue)
  if (stops) __builtin_trap();
}

int main(int argc, char** argv) {
  const int n = 1 << 20;
  double* big = calloc(n, sizeof *big);
  const int is_late = strcmp(argv[1], "late") == 0;
  const int has_rival = strcmp(argv[1], "rival") == 0;
  trap_if(strcmp(argv[1], "trap") == 0, -2);
  trap_if(is_late || has_rival, 1);
  if (has_rival) {
#line 200
#pragma acc serial async(1)
    puts("not reached");
  }
#line 300
#pragma acc wait
#line 400
#pragma acc data copy(big[0 : n])
  for (int step = 0; step < 50; step++) {
#pragma acc parallel loop present(big[0 : n])
    for (int i = 0; i < 1000; i++) big[i] += i;
  }
  printf("value %g\n", big[999]);
}
