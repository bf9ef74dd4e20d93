// A library that is almost a plugin. It says so if it is ever loaded.

#include <stdio.h>

#ifdef VERSION
const unsigned hetc_api_version[2] = {VERSION};
#endif

#ifndef NO_ENTRY
extern int from_another_compiler;
void hetc_plugin_misfit(void) { from_another_compiler = 1; }
#endif

__attribute__((constructor)) static void Announce(void) { puts("error: it ran"); }
