// Runs each trial of each generated program beside its plain build, and wants the same values.
// Arguments name the programs to run; the default is all. It prints a line as each one starts,
// another if it differs, and one at the end.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { kPage = 4096, kRoom = 1 << 26, kMargin = 8, kMostArrays = 64, kMostResults = 256 };
enum { kMostTrials = 1 << 15, kMostEmulatedWork = 700000, kFirstInSharedMemory = 1000 };

// The generated file defines both, and each calls add_trial for the same trials.
void list_trials(void);
void list_plain_trials(void);

typedef void Program(int n, int m, int p, int t);

// `placement` 0 puts each array just after a page that cannot be touched, and 1 just before one.
// Any other number chooses how the arrays that may overlap do so.
static struct Trial {
  Program* program;
  int seed, sizes[4], placement, work;
} trials[2 * kMostTrials];
static int trial_count;

// `type` is an element's bytes, negative for a real. `first` to `end` includes the margins.
struct Array {
  int name, type, may_overlap;
  char* start;
  long count, first, end;
};

static struct Run {
  const struct Trial* trial;
  char* rooms[kMostArrays];
  struct Array arrays[kMostArrays];
  double results[kMostResults];
  int array_count, result_count;
} runs[2], *run;

void add_trial(Program* program, int seed, int n, int m, int p, int t, int placement, int work) {
  if (trial_count == 2 * kMostTrials) abort();
  trials[trial_count++] = (struct Trial){program, seed, {n, m, p, t}, placement, work};
}

void keep(double result) {
  if (run->result_count == kMostResults) abort();
  run->results[run->result_count++] = result;
}

void copy_bytes(void* to, const void* from, int count) { memcpy(to, from, count); }

static char* Room(int index) {
  if (run->rooms[index] != NULL) return run->rooms[index];
  char* start = mmap(NULL, kRoom + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + kPage, kRoom, PROT_READ | PROT_WRITE) != 0) abort();
  return run->rooms[index] = start + kPage;
}

// Integers are below 128. Reals are below 1 in size, and multiples of 2^-23.
static void Fill(const struct Array* array) {
  uint32_t state = array->name;
  for (long i = array->first; i < array->end; i++) {
    state = state * 1664525 + 1013904223;
    const int64_t integer = state >> 25;
    const double real = (state >> 8) * 0x1p-23 - 1;
    if (array->type == -8) ((double*)array->start)[i] = real;
    if (array->type == -4) ((float*)array->start)[i] = (float)real;
    if (array->type == 8) ((int64_t*)array->start)[i] = integer;
    if (array->type == 4) ((int32_t*)array->start)[i] = (int32_t)integer;
    if (array->type == 2) ((int16_t*)array->start)[i] = (int16_t)integer;
    if (array->type == 1) array->start[i] = (char)integer;
  }
}

// Near the last array of the same type: on it, a little off it, sharing one element, or touching.
static char* Overlapping(const struct Array* array) {
  for (const struct Array* other = array; other-- != run->arrays;) {
    if (!other->may_overlap || other->type != array->type) continue;
    const long offsets[] = {0, 1, -1, 37, other->count - 1, other->count, 1 - array->count};
    const int choice = run->trial->placement / (array - run->arrays) % 9;
    if (choice < 7) return other->start + offsets[choice] * abs(array->type);
    break;
  }
  return Room((int)(array - run->arrays)) + kRoom / 2;
}

void* new_array(int name, int type, int count, int may_overlap) {
  const int index = run->array_count++;
  if (index == kMostArrays) abort();
  struct Array* array = &run->arrays[index];
  *array = (struct Array){name, type, may_overlap, Room(index), count, 0, count + kMargin};
  if (run->trial->placement == 1) {
    array->start += kRoom - (long)count * abs(type);
    array->first = -kMargin;
    array->end = count;
  } else if (run->trial->placement > 1 && may_overlap) {
    array->start = Overlapping(array);
  }
  Fill(array);
  return array->start;
}

static double Element(const struct Array* array, long i) {
  if (array->type == -8) return ((double*)array->start)[i];
  if (array->type == -4) return ((float*)array->start)[i];
  if (array->type == 8) return (double)((int64_t*)array->start)[i];
  if (array->type == 4) return ((int32_t*)array->start)[i];
  return array->type == 2 ? ((int16_t*)array->start)[i] : array->start[i];
}

// Neither the bits of a NaN nor the sign of a minimum of zeros is defined.
static int Agrees(char letter, int name, long i, double got, double expected) {
  if (got == expected || (isnan(got) && isnan(expected))) return 1;
  const struct Trial* trial = run->trial;
  printf("p%d differs for n=%d m=%d p=%d t=%d placement=%d: %c%d[%ld] is %.17g, not %.17g\n",
         trial->seed, trial->sizes[0], trial->sizes[1], trial->sizes[2], trial->sizes[3],
         trial->placement, letter, name, i, got, expected);
  return 0;
}

static void Run(struct Run* which, const struct Trial* trial) {
  run = which;
  run->trial = trial;
  run->array_count = run->result_count = 0;
  trial->program(trial->sizes[0], trial->sizes[1], trial->sizes[2], trial->sizes[3]);
}

static int Passes(const struct Trial* trial, const struct Trial* plain) {
  Run(&runs[1], plain);
  Run(&runs[0], trial);
  for (int k = 0; k < run->array_count; k++) {
    const struct Array *got = &runs[0].arrays[k], *expected = &runs[1].arrays[k];
    const long size = abs(got->type), first = got->first * size;
    if (memcmp(got->start + first, expected->start + first, got->end * size - first) == 0) continue;
    for (long i = got->first; i < got->end; i++)
      if (!Agrees('a', got->name, i, Element(got, i), Element(expected, i))) return 0;
  }
  for (int k = 0; k < run->result_count; k++)
    if (!Agrees('r', 0, k, runs[0].results[k], runs[1].results[k])) return 0;
  return 1;
}

static int IsWanted(int seed, int argc, char** argv) {
  for (int i = 1; i < argc; i++)
    if (argv[i][0] == 'p' && strtol(argv[i] + 1, NULL, 10) == seed) return 1;
  return argc == 1;
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  const char* device = getenv("ACC_DEVICE_TYPE");
  const int is_emulated = device && (strcmp(device, "emu") == 0 || strcmp(device, "opencl") == 0);
  const int shares_memory = device && strcmp(device, "multicore") == 0;
  list_trials();
  const int count = trial_count;
  list_plain_trials();
  int started = -1, failed = -1;
  for (int i = 0; i < count; i++) {
    const struct Trial* trial = &trials[i];
    if (trial->seed == failed || !IsWanted(trial->seed, argc, argv)) continue;
    if (trial->seed != started) printf("p%d starts\n", started = trial->seed);
    if (is_emulated && trial->work > kMostEmulatedWork) continue;
    if (!shares_memory && trial->placement >= kFirstInSharedMemory) continue;
    if (!Passes(trial, &trials[count + i])) failed = trial->seed;
  }
  puts("all have run");
  return started < 0 || failed >= 0;
}
