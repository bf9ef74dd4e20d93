// A dot product on whichever device the program takes, which has to be `solo`.

#include <openacc.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  enum { kCount = 1000 };
  long x[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = i;

  long dot = 0;
#pragma acc parallel loop copyin(x) reduction(+ : dot)
  for (int i = 0; i < kCount; ++i) dot += x[i] * x[i];

  const char* device = acc_get_property_string(0, acc_get_device_type(), acc_property_name);
  printf("%ld on %s\n", dot, device);
  return dot != 332833500 || strcmp(device, "solo") != 0;
}
