// Asks the runtime, which needs no LLVM, for the host's devices.

#include <openacc.h>
#include <stdio.h>

int main(void) { printf("host devices: %d\n", acc_get_num_devices(acc_device_host)); }
