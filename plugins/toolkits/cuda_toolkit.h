// Finds a CUDA toolkit. CUDA sources need its headers, tools and runtime. Other kernels need only
// libdevice, if they call a math function, since the GPU's driver compiles PTX itself.

#ifndef HETC_PLUGINS_TOOLKITS_CUDA_TOOLKIT_H_
#define HETC_PLUGINS_TOOLKITS_CUDA_TOOLKIT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "plugins/actions.h"
#include "plugins/target.h"

namespace hetc::plugins {

class CudaToolkit {
 public:
  // At `path` if that is given; else at $CUDA_PATH, around the `ptxas` on PATH, or in a usual
  // place. The path "none" finds none.
  static llvm::Expected<std::optional<CudaToolkit>> Find(llvm::StringRef path);
  // The one that the command names or that is found; it is an error if there is none.
  static absl::StatusOr<CudaToolkit> Require(const Invocation& invocation);
  // The options that lead Clang's driver to it. With -nogpuinc and -nogpulib there may be none.
  static absl::StatusOr<Words> FlagsForClang(const Invocation& invocation);

  std::string Libdevice() const { return root_ + "/nvvm/libdevice/libdevice.10.bc"; }
  std::string Tool(llvm::StringRef name) const { return root_ + "/bin/" + name.str(); }
  std::string LibraryFolder() const;

  // Returns the cubin.
  llvm::Expected<std::string> Assemble(llvm::StringRef ptx, const DeviceLink& link,
                                       llvm::ArrayRef<std::string> options) const;

 private:
  static std::optional<CudaToolkit> At(llvm::StringRef root);

  std::string root_;
};

// The archs of this machine's GPUs, as its driver reports them.
std::vector<std::string> InstalledNvidiaArchs();

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TOOLKITS_CUDA_TOOLKIT_H_
