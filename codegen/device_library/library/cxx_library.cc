// What C++ and libstdc++'s headers call, by mangled name. An exception ends the program.

#include <cstdint>

#include "codegen/device_library/library/export.h"

namespace hetc::device_library {
namespace {

[[noreturn]] void Throw(const char* type, const char* what = "") {
  printf("hetc: error in a kernel: %s was thrown%s%s\n", type, *what != 0 ? ": " : "", what);
  __builtin_trap();
}

// The address to free lies just before the object.
void* AllocateAligned(size_t size, size_t alignment) {
  alignment = Max(alignment, sizeof(void*));
  char* block = AllocateBytes(size + alignment);
  char* object = block + alignment - (reinterpret_cast<uintptr_t>(block) & (alignment - 1));
  reinterpret_cast<char**>(object)[-1] = block;
  return object;
}

void FreeAligned(void** object) {
  if (object != nullptr) free(object[-1]);
}

}  // namespace

// `form` is w and l for one object, and a for arrays.
#define OPERATOR_NEW(form)                                                   \
  void* EXPORT(_Zn##form##m)(size_t size) { return AllocateBytes(size); }    \
  void* EXPORT(_Zn##form##mRKSt9nothrow_t)(size_t size, void*) {             \
    return malloc(Max<size_t>(size, 1));                                     \
  }                                                                          \
  void* EXPORT(_Zn##form##mSt11align_val_t)(size_t size, size_t alignment) { \
    return AllocateAligned(size, alignment);                                 \
  }
#define OPERATOR_DELETE(form)                                                               \
  void EXPORT(_Zd##form##Pv)(void* object) { free(object); }                                \
  void EXPORT(_Zd##form##Pvm)(void* object, size_t) { free(object); }                       \
  void EXPORT(_Zd##form##PvRKSt9nothrow_t)(void* object, void*) { free(object); }           \
  void EXPORT(_Zd##form##PvSt11align_val_t)(void** object, size_t) { FreeAligned(object); } \
  void EXPORT(_Zd##form##PvmSt11align_val_t)(void** object, size_t, size_t) { FreeAligned(object); }
#define THROWS(length, type) \
  [[noreturn]] void EXPORT(_ZSt##length##__throw_##type##v)() { Throw("std::" #type); }
#define THROWS_WITH_TEXT(length, type)                                      \
  [[noreturn]] void EXPORT(_ZSt##length##__throw_##type##PKc)(char* what) { \
    Throw("std::" #type, what);                                             \
  }

extern "C" {

OPERATOR_NEW(w)
OPERATOR_NEW(a)
OPERATOR_DELETE(l)
OPERATOR_DELETE(a)

THROWS(17, bad_alloc)
THROWS(28, bad_array_new_length)
THROWS(16, bad_cast)
THROWS(25, bad_function_call)
THROWS_WITH_TEXT(20, domain_error)
THROWS_WITH_TEXT(24, invalid_argument)
THROWS_WITH_TEXT(20, length_error)
THROWS_WITH_TEXT(19, logic_error)
THROWS_WITH_TEXT(20, out_of_range)
THROWS_WITH_TEXT(22, overflow_error)
THROWS_WITH_TEXT(19, range_error)
THROWS_WITH_TEXT(21, runtime_error)
THROWS_WITH_TEXT(23, underflow_error)

[[noreturn]] void EXPORT(_ZSt24__throw_out_of_range_fmtPKcz)(const char*, ...) {
  Throw("std::out_of_range");
}

[[noreturn]] void* EXPORT(__cxa_allocate_exception)(size_t) { Throw("an exception"); }
[[noreturn]] void EXPORT(__cxa_throw)(void*, void*, void*) { Throw("an exception"); }
[[noreturn]] void EXPORT(__cxa_rethrow)() { Throw("an exception"); }
[[noreturn]] void* EXPORT(__cxa_begin_catch)(void*) { Throw("an exception"); }
[[noreturn]] void EXPORT(__cxa_bad_cast)() { Throw("std::bad_cast"); }
[[noreturn]] void EXPORT(__cxa_bad_typeid)() { Throw("std::bad_typeid"); }
[[noreturn]] void EXPORT(__cxa_throw_bad_array_new_length)() { Throw("std::bad_array_new_length"); }
[[noreturn]] void EXPORT(__cxa_pure_virtual)() { Fail("a pure virtual function was called"); }
[[noreturn]] void EXPORT(_ZSt9terminatev)() { Fail("std::terminate was called"); }

[[noreturn]] void EXPORT(_ZSt21__glibcxx_assert_failPKciS0_S0_)(const char* file, int line,
                                                                const char* function,
                                                                const char* condition) {
  if (file == nullptr || function == nullptr || condition == nullptr) Fail("an assertion failed");
  printf("%s:%d: %s: Assertion '%s' failed.\n", file, line, function, condition);
  __builtin_trap();
}

}  // extern "C"
}  // namespace hetc::device_library
