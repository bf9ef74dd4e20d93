#ifndef SQUARE_H_
#define SQUARE_H_

#include "shapes/side.h"

#ifdef __cplusplus
extern "C" {
#endif

// Gives 0 on the host.
#pragma acc routine seq
int square_on_device(int x);

#ifdef __cplusplus
}
#endif

#endif  // SQUARE_H_
