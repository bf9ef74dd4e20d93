// Reads and writes LLVM's OffloadBinary: one image with a table of strings. `ld -r` puts several
// end to end in one section.

#ifndef HETC_DRIVER_OFFLOAD_BINARY_H_
#define HETC_DRIVER_OFFLOAD_BINARY_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::driver {

struct OffloadBinary {
  llvm::StringRef kind;  // Only the names that LLVM knows are stored.
  llvm::MapVector<llvm::StringRef, llvm::StringRef> fields;
  llvm::StringRef image;
};

std::string WriteOffloadBinary(const OffloadBinary& binary);

// The results point into `bytes`. `file` is for errors.
absl::StatusOr<std::vector<OffloadBinary>> ReadOffloadBinaries(llvm::StringRef bytes,
                                                               llvm::StringRef file);

absl::Status DamagedDeviceCode(llvm::StringRef file);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_OFFLOAD_BINARY_H_
