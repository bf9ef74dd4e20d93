// Prints the size of its CPU team, and the number of its `emu` device. An argument asks for a
// number.

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc > 1) acc_set_device_num(atoi(argv[1]), acc_device_emu);
  const int device = acc_get_device_num(acc_device_emu);
  int team = 0;
  acc_set_device_type(acc_device_multicore);
  // Each member has a gang, and a loop of unknown length keeps the launch from being made smaller.
#pragma acc parallel reduction(+ : team)
  {
    team += 1;
#pragma acc loop gang
    for (int i = 0; i < 1 << 24; i++) (void)acc_on_device(acc_device_host);
  }
  printf("team %d emu %d\n", team, device);
  return 0;
}
