// What decides the code that kernels get for one AMD arch.

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_SETTINGS_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_SETTINGS_H_

#include <string>

#include "absl/status/statusor.h"

namespace hetc::amdgpu {

inline constexpr char kTriple[] = "amdgcn-amd-amdhsa";

struct Settings {
  std::string processor;
  std::string features;  // Of the target ID, as in "+xnack,-sramecc".
  unsigned wavefront_size = 0;
  unsigned code_object_version = 0;
  // Where the targets of atomic operations may be, beside the GPU's own ordinary memory.
  bool has_fine_grained_memory = false;
  bool has_remote_memory = false;
  // The folder with ocml.bc. Not every program needs one.
  absl::StatusOr<std::string> libraries;
};

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_SETTINGS_H_
