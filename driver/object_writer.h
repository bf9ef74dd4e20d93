// Compiles the host IR that a device link makes to a position-independent object.

#ifndef HETC_DRIVER_OBJECT_WRITER_H_
#define HETC_DRIVER_OBJECT_WRITER_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/command_line.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace hetc::driver {

void InitializeBackEnds();

// For the `--target=` of a job's command. It initialises all of LLVM's back ends.
absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateHostMachine(const CommandLine& command,
                                                                       unsigned optimization_level);

absl::Status WriteObject(llvm::Module& module, llvm::TargetMachine& machine,
                         const std::string& path);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_OBJECT_WRITER_H_
