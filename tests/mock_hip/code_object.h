// What an AMD code object says of itself, and the rules that a launch of its kernels must follow.

#ifndef HETC_TESTS_MOCK_HIP_CODE_OBJECT_H_
#define HETC_TESTS_MOCK_HIP_CODE_OBJECT_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace hetc::mock_hip {

struct Launch {
  uint64_t blocks[3];
  uint64_t threads[3];
  uint64_t shared_bytes;
  uint64_t parameter_bytes;
  uint64_t stack_bytes;
};

struct Kernel {
  // Ends the program if the launch does not suit the kernel.
  void Check(const Launch& launch) const;

  uint64_t parameter_bytes = 0;
  uint64_t wavefront_size = 0;
  uint64_t max_threads = 0;
  uint64_t fixed_shared_bytes = 0;
  bool has_dynamic_shared = false;
  bool has_dynamic_stack = false;
};

struct CodeObject {
  // Ends the program unless `image` is a code object whose kernels each take one block of bytes.
  explicit CodeObject(const void* image);

  int version = 0;
  std::string target_id;
  std::map<std::string, Kernel> kernels;
};

}  // namespace hetc::mock_hip

#endif  // HETC_TESTS_MOCK_HIP_CODE_OBJECT_H_
