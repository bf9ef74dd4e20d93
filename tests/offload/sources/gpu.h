// Lets the same sources be CUDA and HIP.

#if defined(__HIP__) && !defined(BARE)
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif
