// Checks kernels.cl. An argument names a launch that is wrong.

#include <assert.h>
#include <hetc_cl.h>
#include <openacc.h>
#include <stdint.h>
#include <string.h>

// The kernels have a function of this name too.
int twice(int x) { return -x; }

static void CheckPlaces(void) {
  uint64_t places[6][4][10];
  void* out = acc_create(places, sizeof places);
  const hetc_cl_range range = {.global = {10, 4, 6}, .local = {5, 2, 3}, .offset = {7}};
  HETC_CL_RUN(places, range, HETC_CL_ARG(out));
  acc_copyout(places, sizeof places);
  for (int i = 0; i < 240; ++i) {
    const int x = i % 10, y = i / 10 % 4, z = i / 40;
    assert(places[z][y][x] == 3U + 10 * (z % 3 + 10 * (y / 2 + 10 * (x + 7))));
  }
}

static void CheckGroups(const char* fault) {
  int values[640];
  int64_t sum = 0;
  for (int i = 0; i < 640; ++i) values[i] = i;
  void* data = acc_copyin(values, sizeof values);
  void* total = acc_copyin(&sum, sizeof sum);
  hetc_cl_range range = {.global = {640}};
  if (strcmp(fault, "global") == 0) range.global[0] = 100;
  if (strcmp(fault, "local") == 0) range.local[0] = 32;
  if (strcmp(fault, "count") == 0) HETC_CL_RUN(reverse_and_sum, range, HETC_CL_ARG(data));
  if (strcmp(fault, "size") == 0) HETC_CL_RUN(places, range, HETC_CL_ARG(values[0]));
  HETC_CL_RUN(reverse_and_sum, range, HETC_CL_ARG(data), HETC_CL_LOCAL(256), HETC_CL_ARG(total));
  acc_copyout(values, sizeof values);
  acc_copyout(&sum, sizeof sum);
  assert(sum == 639 * 320);
  for (int i = 0; i < 640; ++i) assert(values[i] == (i ^ 63));
}

int main(int argc, char** argv) {
  CheckPlaces();
  assert(acc_get_device_type() == acc_device_emu);
  CheckGroups(argc > 1 ? argv[1] : "");

  const struct {
    char tag;
    double weight;
    float shift[4];
  } settings = {'x', 2.5, {1, 2, 3, 4}};
  const short small = -3;
  const float pair[2] = {7, 8};
  int count = 0;
  void* faults = acc_copyin(&count, sizeof count);
  const hetc_cl_range one = {.global = {1}};
  HETC_CL_RUN(built_ins, one, HETC_CL_ARG(settings), HETC_CL_ARG(small), HETC_CL_ARG(pair),
              HETC_CL_ARG(faults));
  acc_copyout(&count, sizeof count);
  return count;
}
