// Kernels' printf. As on a GPU, the host writes their output when it next waits for the device.

#ifndef HETC_RUNTIME_EMU_API_OUTPUT_H_
#define HETC_RUNTIME_EMU_API_OUTPUT_H_

namespace hetc::runtime::emu_api {

// Writes what is held back to stdout, block by block.
void FlushOutput();

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_OUTPUT_H_
