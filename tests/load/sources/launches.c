// Queues many regions without waiting, and says by how much the peak of its memory then grows.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long PeakKiB(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char** argv) {
  const long launches = atol(argv[1]);
  long total[1] = {0};
  long before = 0;
#pragma acc data copy(total)
  for (long i = 0; i < launches; ++i) {
    if (i == launches / 10) before = PeakKiB();
#pragma acc serial present(total) async(1)
    ++total[0];
  }
  const long growth = PeakKiB() - before;
  printf("%s, and %ld KiB more\n", total[0] == launches && growth < 8192 ? "right" : "wrong",
         growth);
  return 0;
}
