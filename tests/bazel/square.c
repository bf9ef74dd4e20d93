#include "square.h"

#include <openacc.h>

int square_on_device(int x) { return acc_on_device(acc_device_host) ? 0 : x * x; }
