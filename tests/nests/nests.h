// What each nest of nests.c gets: three sizes, and arrays that it may use up to their very ends.

#ifndef HETC_TESTS_NESTS_NESTS_H_
#define HETC_TESTS_NESTS_NESTS_H_

typedef struct {
  const char* name;
  // `a` has m by p elements, `b` p by n, and `c` m by n.
  void (*run)(int m, int n, int p, double* a, double* b, double* c);
} Nest;

// Both end with an empty entry. The second are compiled with no offloading.
extern const Nest kNests[];
extern const Nest kPlainNests[];

#endif  // HETC_TESTS_NESTS_NESTS_H_
