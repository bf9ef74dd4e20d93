// The usual case in a time loop: the operands of a construct are present and stay so. Then only
// their counts change, and the queue gets no work. Each function does nothing and returns false
// otherwise.

#ifndef HETC_RUNTIME_DATA_PRESENT_OPERANDS_H_
#define HETC_RUNTIME_DATA_PRESENT_OPERANDS_H_

#include <span>

#include "runtime/abi.h"
#include "runtime/data/present_table.h"

namespace hetc::runtime {

bool EnterIfPresent(PresentTable& table, std::span<HetcOperand> operands);
bool ExitIfStaying(PresentTable& table, std::span<const HetcOperand> operands, bool is_synchronous);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DATA_PRESENT_OPERANDS_H_
