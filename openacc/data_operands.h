// Turns the data clauses of one directive into the array of HetcOperand that the runtime takes.

#ifndef HETC_OPENACC_DATA_OPERANDS_H_
#define HETC_OPENACC_DATA_OPERANDS_H_

#include <cstdint>
#include <string>

#include "openacc/emitter.h"

namespace hetc::openacc {

class OperandArray {
 public:
  // Fills the array. `directive_flags` are HetcDataFlags that all operands get.
  OperandArray(Emitter& emitter, mlir::ValueRange operands, uint32_t directive_flags);

  // Calls `hetc_data_enter` or one of its kin, unless there are no operands. `queue` may be null.
  void Pass(Emitter& emitter, llvm::StringRef function, mlir::Value queue) const;

  // After entry: makes the users of each operand's result use the device's address. Returns these.
  llvm::SmallVector<mlir::Value> SubstituteDeviceAddresses(Emitter& emitter,
                                                           mlir::Operation* construct) const;

 private:
  llvm::SmallVector<mlir::Value> operands_;
  mlir::Value array_;
};

// For messages.
std::string QuotedName(mlir::Value operand);
void RemarkOnImplicitClauses(Emitter& emitter, mlir::ValueRange operands);

}  // namespace hetc::openacc

#endif  // HETC_OPENACC_DATA_OPERANDS_H_
