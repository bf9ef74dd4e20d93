// Fortran variables as the addresses and byte counts of the flat form, and back, on FIR.

#ifndef HETC_FRONTEND_FLANG_STORAGE_H_
#define HETC_FRONTEND_FLANG_STORAGE_H_

#include <optional>
#include <string>

#include "codegen/reduction.h"
#include "flang/Optimizer/CodeGen/TypeConverter.h"
#include "frontend/flang/clauses.h"
#include "openacc/flat_form.h"

namespace hetc::frontend::flang {

// How Flang lays types out in memory.
class Layout {
 public:
  explicit Layout(mlir::ModuleOp module);

  // A box stands for its descriptor in both.
  mlir::Type Lowered(mlir::Type type) const;
  int64_t BytesOf(mlir::Type type) const;

  // The scalars in `type`; none if `op` does not apply to them all.
  std::optional<llvm::SmallVector<codegen::ReductionField>> FieldsOf(
      mlir::Type type, codegen::ReductionOperator op) const;

  // What may follow the name of a Section with such elements.
  std::string Describe(mlir::Type element) const;

 private:
  void DescribeMembers(mlir::Type type, int64_t offset, const std::string& path,
                       std::string& text) const;

  mlir::DataLayout data_layout_;
  fir::LLVMTypeConverter converter_;
};

mlir::Value BuildI64(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value integer);
mlir::Value BuildPointer(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value address);

// The number of trips from `first` to `last` inclusive. All are `i64`.
mlir::Value BuildTripCount(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value first,
                           mlir::Value last, mlir::Value step);

// Where a clause's variable is, as seen just before its construct.
class Storage {
 public:
  Storage(fir::FirOpBuilder& before, const Layout& layout, ClauseOp clause);

  // Whether only the running program knows if the clause's elements are adjacent.
  static bool HasUnknownStride(ClauseOp clause);

  const openacc::Section& section() const { return section_; }
  mlir::Type element_type() const { return element_; }

  // For a variable of unknown stride: whether its first dimension has no gaps.
  mlir::Value BuildIsAdjacent();
  void AssumeAdjacent() { adjacent_ = true; }

  // The variable, as a value of `type`, with its data at `base` instead. A descriptor is made
  // `inside` from scalars, so that the optimiser can dissolve it.
  mlir::Value BuildRelocated(fir::FirOpBuilder& inside, mlir::Type type, mlir::Value base);

 private:
  mlir::Value Constant(int64_t value);
  void ReadContiguous(mlir::Value address, mlir::ValueRange extents, mlir::ValueRange lengths);
  void ReadDescriptor(mlir::Value variable);
  void ReadOrigins();
  void ApplyBounds();
  mlir::Value BuildDescriptor(fir::FirOpBuilder& inside, mlir::Type type, mlir::Value base);

  fir::FirOpBuilder& before_;
  const Layout& layout_;
  ClauseOp clause_;
  mlir::Location location_;
  mlir::Type element_;
  openacc::Section section_;
  mlir::Value box_;      // Safe to read even if the variable is absent.
  mlir::Value present_;  // Null if it is always there.
  mlir::Value exists_;   // Null if it always has data.
  bool adjacent_ = false;
};

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_STORAGE_H_
