// The command line, the clock, the inputs and the report that the C and C++ benchmarks share.
// A program takes SIZE STEPS [REPEATS], and reports the shortest of its repeats of STEPS steps.

#ifndef HETC_BENCHMARKS_PROGRAMS_TIMING_H_
#define HETC_BENCHMARKS_PROGRAMS_TIMING_H_

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  int size, steps, repeats_left, steps_left;
  double start, best;
} Run;

static inline Run parse_run(int argc, char** argv) {
  if (argc == 3 || argc == 4) {
    const Run run = {atoi(argv[1]), atoi(argv[2]), argc == 4 ? atoi(argv[3]) : 5, 0, 0, 1e30};
    if (run.size > 0 && run.steps > 0 && run.repeats_left > 0) return run;
  }
  fprintf(stderr, "usage: %s SIZE STEPS [REPEATS]\n", argv[0]);
  exit(2);
}

// The condition of a loop whose body takes all the steps of one repeat.
static inline int next_repeat(Run* run) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
  if (run->start > 0 && now - run->start < run->best) run->best = now - run->start;
  run->start = now;
  return run->repeats_left-- > 0;
}

// The condition of a loop whose body takes one step. No compiler can merge or drop such steps.
static inline int next_step(Run* run) {
  __asm__ volatile("" ::: "memory");
  if (run->steps_left-- > 0) return 1;
  run->steps_left = run->steps - 1;
  return next_repeat(run);
}

// The next of a fixed series of numbers that are spread evenly between 0 and 1.
static inline double uniform(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (double)(long long)(state >> 11) / 9007199254740992.0;
}

static inline double* uniform_array(size_t count, double low, double high) {
  double* values = (double*)malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = low + (high - low) * uniform();
  return values;
}

// The share of a checksum for the element at `index`. It changes if elements change places.
static inline double weighted(double value, size_t index) {
  return value * value * (double)(1 + index % 7);
}

static inline double checksum_of(const double* values, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += weighted(values[i], i);
  return sum;
}

// `operations` and `bytes` are those of one step.
static inline void report(const Run* run, double checksum, double operations, double bytes) {
  const double scale = run->steps / run->best / 1e9;
  printf("seconds %.6e checksum %.12e rate %.3f GFLOP/s %.3f GB/s\n", run->best, checksum,
         operations * scale, bytes * scale);
}

#endif  // HETC_BENCHMARKS_PROGRAMS_TIMING_H_
