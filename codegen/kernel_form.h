// The unmapped kernel form: ordinary host IR whose parallel loops are written with marker calls.
// Read as it stands, it is the sequential program.
//
//   call @hetc.launch(ptr %queue, ptr @kernel, ptr @site, i64 gangs x 3, i64 workers, i64 lanes,
//   ...)
//
//   define void @kernel(...) "hetc.kernel"="redundant" {
//     %loop = call i32 @hetc.loop.begin(ptr @site, i32 requests, i64 chunk, i64 gangs, i64 workers,
//                                       i64 lanes, i64 %trip0, i64 %trip1, ...)
//     %sum = alloca ...                            ; private copies are allocas
//     call @hetc.identity(ptr %sum, <field>)
//   header:
//     %more = call i1 @hetc.loop.next(i32 %loop)
//     br i1 %more, label %body, label %exit
//   body:
//     %k = call i64 @hetc.loop.index(i32 %loop, i32 0)
//     %i = call i32 @hetc.induction.i32(i64 %k, i32 %first, i32 %step, i1 no_wrap)
//     br label %header
//   exit:
//     call @hetc.reduce(ptr %sum, <field>, i32 %loop, ptr %target)
//     call @hetc.loop.end(i32 %loop)
//   }
//
// A <field> is i64 elements, element bytes, ReductionOperator, and the four members of a
// ReductionField. A loop with no trip counts has no header, and runs its body once. A variable that
// is used only inside a loop's body belongs to the iteration.

#ifndef HETC_CODEGEN_KERNEL_FORM_H_
#define HETC_CODEGEN_KERNEL_FORM_H_

#include <deque>
#include <functional>
#include <string>

#include "codegen/marker_names.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Error.h"

namespace hetc::codegen {

// Markers that code generation adds for itself. A type's name follows each.
// T (i32 %loop, T %partial, i32 operator, i32 kind, T %before): `before`, combined with the partial
// values of all the loop's workers and lanes.
inline constexpr char kTotalMarker[] = "hetc.total.";
// void (i32 %loop, ptr %target, T %value): the thread that ran the last iteration stores its value.
inline constexpr char kStoreLastMarker[] = "hetc.store_last.";

// On a kernel: "file:line" of its directive, and the workers and lanes that its launch asks for
// (zero: none; negative: a number that is not constant).
inline constexpr char kLocationAttribute[] = "hetc.location";
inline constexpr char kWorkersAttribute[] = "hetc.workers";
inline constexpr char kLanesAttribute[] = "hetc.lanes";

// On an alloca: every thread has a copy of its own, wherever it is used.
inline constexpr char kPerThreadMetadata[] = "hetc.per_thread";

enum LaunchOperand : uint8_t {
  kLaunchQueue,
  kLaunchKernel,
  kLaunchSite,
  kLaunchGangs,
  kLaunchWorkers = kLaunchGangs + 3,
  kLaunchLanes,
  kLaunchArguments,
};

enum InductionOperand : uint8_t {
  kInductionIndex,
  kInductionFirst,
  kInductionStep,
  kInductionNoWrap
};

enum TotalOperand : uint8_t { kTotalLoop, kTotalPartial, kTotalOperator, kTotalKind, kTotalBefore };

// The operands of `hetc.reduce`; `hetc.identity` has those before kReduceLoop.
enum ReduceOperand : uint8_t {
  kReduceCopy,
  kReduceElements,
  kReduceElementBytes,
  kReduceOperator,
  kReduceOffset,
  kReduceCount,
  kReduceKind,
  kReduceBits,
  kReduceLoop,
  kReduceTarget,
};

enum LoopOperand : uint8_t {
  kLoopSite,
  kLoopRequests,
  kLoopChunk,
  kLoopGangs,
  kLoopWorkers,
  kLoopLanes,
  kLoopTrips,
};

// The call, if `value` calls a function whose name starts with `prefix`.
llvm::CallInst* AsMarker(llvm::Value* value, llvm::StringRef prefix);
bool IsLoopMarker(llvm::Value* value);
llvm::SmallVector<llvm::CallInst*> MarkersIn(llvm::Function& function, llvm::StringRef prefix);
llvm::CallInst* EmitCall(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments);
llvm::CallInst* EmitVariadicCall(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                 llvm::Type* result, llvm::ArrayRef<llvm::Value*> fixed,
                                 llvm::ArrayRef<llvm::Value*> rest);
llvm::CallInst* EmitInduction(llvm::IRBuilderBase& builder, llvm::Value* index, llvm::Value* first,
                              llvm::Value* step, bool no_wrap);
// Allocated in the entry block of the function that `builder` is in.
llvm::AllocaInst* StackBlock(llvm::IRBuilderBase& builder, uint64_t bytes, uint64_t alignment);
// Starts an internal function, and points `builder` into it.
llvm::Function* DefineFunction(llvm::IRBuilderBase& builder, llvm::Module& module,
                               const llvm::Twine& name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Type*> parameters);
// A name for `type` that can end a function's name.
std::string TypeSuffix(llvm::Type* type);

bool IsKernel(const llvm::Function& function);
llvm::Function& KernelOf(const llvm::CallInst& launch);
llvm::SmallVector<llvm::Function*> KernelsOf(llvm::Module& module);
llvm::StringRef AttributeOf(const llvm::Function& function, llvm::StringRef name);
int64_t ConstantOperand(const llvm::CallInst& call, unsigned index);
// "file:line" of a HetcSite.
std::string LocationOf(const llvm::Value* site);
// Takes a remark on the source line of a HetcSite.
using Reporter =
    std::function<void(const std::string& file, unsigned line, const std::string& text)>;
void Report(const Reporter& reporter, const llvm::Value* site, const std::string& text);
// An error at the function's directive, or with its name if it is no kernel.
llvm::Error ErrorIn(const llvm::Function& function, const llvm::Twine& message);

// The blocks that `first` leads to without leaving `last`.
llvm::SetVector<llvm::BasicBlock*> BlocksBetween(llvm::BasicBlock* first, llvm::BasicBlock* last);

// Replaces `function` by one with more parameters at the end. Its users are kept.
llvm::Function* AppendParameters(llvm::Function& function, llvm::ArrayRef<llvm::Type*> types);

// Times a request, that request for all device families.
inline constexpr unsigned kEveryFamily = 0x01010101;
inline constexpr unsigned kThreadLevels = kRequestWorker | kRequestVector;
inline constexpr unsigned kAllLevels = kGangDimensionMask | kThreadLevels;

struct Loop {
  llvm::CallInst* begin = nullptr;
  llvm::CallInst* next = nullptr;  // Null if it has no trip counts.
  llvm::CallInst* end = nullptr;   // Null if it never ends.
  Loop* parent = nullptr;
  llvm::SmallVector<Loop*> children;
  llvm::SetVector<llvm::BasicBlock*> scope;  // From `begin` to `end`.
  llvm::SetVector<llvm::BasicBlock*> body;   // Of an iteration; without the header.

  llvm::BasicBlock* Header() const { return next->getParent(); }
  llvm::BasicBlock* Preheader() const;
  llvm::SmallVector<llvm::Value*> Trips() const;
  llvm::SmallVector<llvm::CallInst*> Markers(llvm::StringRef prefix) const;
  bool InBody(llvm::Value* value) const;

  // The LoopRequest bits for one family. SetRequest makes them the same for all.
  unsigned Request(DeviceFamily family = DeviceFamily::kOther) const;
  void SetRequest(unsigned request) const;
  bool IsIndependentAnywhere() const;
  // Whether some family has one of the LoopRequest bits.
  bool AsksAnywhere(unsigned bits) const;
  // Whether code after it uses a value that it computes.
  bool HasResults() const;
};

// The loops of one function. Building it splits blocks so that each scope is whole blocks; it is
// out of date once any other block is split.
class LoopNest {
 public:
  explicit LoopNest(llvm::Function& function);
  LoopNest(const LoopNest&) = delete;
  LoopNest& operator=(const LoopNest&) = delete;

  // Parents come before their children.
  std::deque<Loop>& Loops() { return loops_; }
  llvm::SmallVector<Loop*> Outermost();
  // The innermost loop whose body holds the instruction, or null.
  Loop* Around(llvm::Instruction* instruction) const;

 private:
  std::deque<Loop> loops_;
  llvm::DenseMap<llvm::BasicBlock*, Loop*> scope_of_;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_KERNEL_FORM_H_
