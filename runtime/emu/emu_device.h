// The `emu` back end: two GPUs with memory of their own, whose kernels run on the CPU's team.

#ifndef HETC_RUNTIME_EMU_EMU_DEVICE_H_
#define HETC_RUNTIME_EMU_EMU_DEVICE_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace hetc::runtime {

struct Grid;

// Runs all its blocks.
void RunGrid(const Grid& grid);

std::vector<std::unique_ptr<Device>> FindEmuDevices(std::string& why_none);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_EMU_DEVICE_H_
