/* Included before each CUDA source for `emu`. Clang has __managed__ only for HIP, so this makes
 * such a variable a device variable, in a section by which the translation for emu knows it. */

#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, section("hetc.managed")))
#else
#define __managed__ __attribute__((device))
#endif
