// Reads the packages, device images and symbols of one object, whether it is ELF or bitcode.

#ifndef HETC_DRIVER_OBJECT_READER_H_
#define HETC_DRIVER_OBJECT_READER_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/package.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace hetc::driver {

// Calls `visit` with each member of an archive, named like "libm.a(a.o)", or else with the file.
absl::Status ForEachObject(
    llvm::MemoryBufferRef file,
    llvm::function_ref<absl::Status(llvm::MemoryBufferRef, bool is_member)> visit);

// A file of nothing but device images counts as an object. Any other file has no packages.
// Here and above, an object or archive that is cut short is an error.
absl::StatusOr<std::vector<Package>> ReadPackages(llvm::MemoryBufferRef object);

// The names of an ELF object's sections.
std::vector<std::string> ReadSectionNames(llvm::MemoryBufferRef object);

struct Symbols {
  std::vector<std::string> global;  // Those that it defines.
  std::vector<std::string> local;
  std::vector<std::string> undefined;  // Without the weak ones.
};

Symbols ReadSymbols(llvm::MemoryBufferRef object);

// An executable or a shared library with its symbols.
class LinkedProgram {
 public:
  explicit LinkedProgram(llvm::MemoryBufferRef program);

  // Whether the package's object is part of it.
  bool Holds(const Package& package) const;

 private:
  std::set<uint64_t> ids_;
  llvm::StringSet<> symbols_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_OBJECT_READER_H_
