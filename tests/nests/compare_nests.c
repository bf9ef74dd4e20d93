// Runs each nest beside its plain build, on sizes around those of vectors, tiles and blocks, and
// wants the same bits. Every array lies against a page that cannot be touched.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "nests.h"

#ifdef _OPENACC
#include <openacc.h>
#define COPY(routine, array, count) routine(array, (count) * sizeof(double))
#else
#define COPY(routine, array, count) (void)0
#endif

enum { kPage = 4096, kRoom = 1 << 25 };

static const int kSizes[][3] = {{0, 5, 5},      {5, 0, 5},       {5, 5, 0},      {1, 1, 1},
                                {2, 3, 2},      {7, 33, 9},      {33, 7, 17},    {13, 64, 40},
                                {65, 31, 3},    {41, 41, 41},    {50, 70, 800},  {97, 330, 23},
                                {1700, 9, 390}, {450, 450, 450}, {1450, 1451, 9}};

static char* NewRoom(void) {
  char* start = mmap(NULL, kRoom + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + kPage, kRoom, PROT_READ | PROT_WRITE) != 0) exit(2);
  return start + kPage;
}

// Multiples of 1/16, so that the order of a reduction does not matter; but a third of each is not.
static double* Fill(char* room, int at_end, int count, unsigned seed) {
  double* array = at_end ? (double*)(room + kRoom) - count : (double*)room;
  for (int i = 0; i < count; i++) {
    seed = seed * 1664525 + 1013904223;
    array[i] = ((int)(seed >> 24) % 33 - 16) / 16.0;
  }
  return array;
}

int main(int argc, char** argv) {
  char* rooms[2][3];
  for (int i = 0; i < 6; i++) rooms[i / 3][i % 3] = NewRoom();

  const char* device = getenv("ACC_DEVICE_TYPE") != NULL ? getenv("ACC_DEVICE_TYPE") : "multicore";
  const int is_gpu = strcmp(device, "multicore") != 0, is_emulated = strcmp(device, "emu") == 0;
  int failures = 0;
  for (int nest = 0; kNests[nest].run != NULL; nest++) {
    if (argc > 1 && strcmp(argv[1], kNests[nest].name) != 0) continue;
    // Their host reads the arrays between the kernels.
    if (is_gpu && strncmp(kNests[nest].name, "time_loop", 9) == 0) continue;
    for (size_t trial = 0; trial < 2 * sizeof kSizes / sizeof *kSizes - 1; trial++) {
      const int m = kSizes[trial / 2][0], n = kSizes[trial / 2][1], p = kSizes[trial / 2][2];
      if (is_emulated && (m * n * p > 1000000 || (trial % 2 == 1 && m * n * p > 100000))) continue;
      const int counts[] = {m * p, p * n, m * n};
      double* arrays[2][3];
      for (int i = 0; i < 6; i++)
        arrays[i / 3][i % 3] = Fill(rooms[i / 3][i % 3], trial % 2 == 0, counts[i % 3], i % 3);
      for (int i = 0; i < 3; i++) COPY(acc_copyin, arrays[0][i], counts[i]);
      kNests[nest].run(m, n, p, arrays[0][0], arrays[0][1], arrays[0][2]);
      for (int i = 0; i < 3; i++) COPY(acc_copyout, arrays[0][i], counts[i]);
      kPlainNests[nest].run(m, n, p, arrays[1][0], arrays[1][1], arrays[1][2]);
      for (int i = 0; i < 3; i++) {
        if (memcmp(arrays[0][i], arrays[1][i], counts[i] * sizeof(double)) == 0) continue;
        printf("%s: %c differs for %d, %d, %d\n", kNests[nest].name, "abc"[i], m, n, p);
        failures++;
      }
    }
  }
  return failures != 0;
}
