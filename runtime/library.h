// The memory of a shared library that is being unloaded, for those who have pointers into it.

#ifndef HETC_RUNTIME_LIBRARY_H_
#define HETC_RUNTIME_LIBRARY_H_

#include <cstdint>
#include <optional>

namespace hetc::runtime {

class Library {
 public:
  // None for an address that is the executable's, or in no loaded file.
  static std::optional<Library> At(const void* address);

  bool Holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin_ < end_ - begin_;
  }

  // If the text is the library's, points to a copy that lasts.
  void Keep(const char*& text) const;

 private:
  uintptr_t begin_ = UINTPTR_MAX;
  uintptr_t end_ = 0;
};

}  // namespace hetc::runtime

extern "C" {

// Called by one destructor in each executable or shared library, with an address of its own.
// Finishes queued work, and ends the mappings of a library's variables.
[[gnu::visibility("default")]] void hetc_unregister_objects(const void* address);

}  // extern "C"

#endif  // HETC_RUNTIME_LIBRARY_H_
