// Does the formatting of kernels' printf calls, which only record their arguments.

#ifndef HETC_RUNTIME_OPENCL_KERNEL_OUTPUT_H_
#define HETC_RUNTIME_OPENCL_KERNEL_OUTPUT_H_

#include <string>
#include <string_view>

namespace hetc::runtime::opencl {

// The text of a channel's records (kernel_abi.h).
std::string FormatOutput(std::string_view records);

}  // namespace hetc::runtime::opencl

#endif  // HETC_RUNTIME_OPENCL_KERNEL_OUTPUT_H_
