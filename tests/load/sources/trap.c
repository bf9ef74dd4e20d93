// Stands where no library should be looked for.
#include <unistd.h>

__attribute__((constructor)) static void Spring(void) { _exit(99); }
