// Plain loops that are worth a GPU, before a fork and in its child.
#include <openacc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kCount = 1000 };
static unsigned values[kCount];

static __attribute__((noinline)) void Mix(void) {
  for (int i = 0; i < kCount; ++i) {
    for (int j = 0; j < kCount; ++j) values[i] += i ^ j;
  }
}

int main(void) {
  acc_init(acc_device_nvidia);
  Mix();
  if (fork() == 0) {
    Mix();
    printf("child %u\n", values[0]);
  }
  wait(NULL);
  return 0;
}
