#include "codegen/remarks.h"

#include <utility>

#include "codegen/remark_names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

thread_local const Reporter* current = nullptr;

void RemarkAt(const SourceLine& place, const llvm::Twine& text) {
  if (WantsRemarks() && place.line != 0) (*current)(place.file, place.line, text.str());
}

SourceLine Parse(llvm::StringRef location) {
  const auto [file, digits] = location.rsplit(':');
  SourceLine place = {file.str()};
  llvm::to_integer(digits, place.line);
  return place;
}

// A loop's header tests whether it goes on, and its latch jumps back, both on the statement's line.
SourceLine LineOfStatement(const llvm::BasicBlock& header, const llvm::Function& kernel) {
  llvm::DebugLoc place = header.getTerminator()->getDebugLoc();
  for (const llvm::BasicBlock* before : llvm::predecessors(&header)) {
    const llvm::MDNode* loop = before->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    if (loop == nullptr || loop->getNumOperands() < 2) continue;
    if (auto* start = llvm::dyn_cast<llvm::DILocation>(loop->getOperand(1))) place = start;
  }
  // Nobody can act on a remark about the inside of a library's header.
  if (!place || place->getFilename().starts_with("/usr/")) return {};
  SourceLine found = Parse(AttributeOf(kernel, kLocationAttribute));
  if (!found.file.ends_with(place->getFilename())) found.file = place->getFilename();
  found.line = place.getLine();
  return found;
}

std::string GpuLevelsOf(const Loop& loop) {
  const unsigned request = loop.Request();
  llvm::SmallVector<std::string, 3> levels;
  const unsigned dimension = request & kGangDimensionMask;
  if (dimension != 0) {
    levels.push_back(dimension == 1 ? "gang" : "gang(dim:" + std::to_string(dimension) + ")");
  }
  auto add = [&](unsigned level, const std::string& name, const char* attribute) {
    if ((request & level) == 0) return;
    int64_t size = 0;
    llvm::to_integer(AttributeOf(*loop.begin->getFunction(), attribute), size);
    levels.push_back(size > 0 ? name + "(" + std::to_string(size) + ")" : name);
  };
  add(kRequestWorker, "worker", kWorkersAttribute);
  add(kRequestVector, "vector", kLanesAttribute);
  return llvm::join(levels, " ");
}

// Plain loops have told of their own mapping.
bool IsFromDirectives(const llvm::Function& function) {
  return !function.hasFnAttribute(kDevicesAttribute);
}

bool HasSite(const Loop& loop) {
  return llvm::isa<llvm::GlobalVariable>(loop.begin->getArgOperand(kLoopSite));
}

}  // namespace

RemarkScope::RemarkScope(Reporter reporter)
    : reporter_(std::move(reporter)), outer_(std::exchange(current, &reporter_)) {}

RemarkScope::RemarkScope(const std::string& prefix) : outer_(current) {
  if (WantsRemarks()) {
    reporter_ = [prefix, outer = outer_](const std::string& file, unsigned line,
                                         const std::string& text) {
      (*outer)(file, line, prefix + text);
    };
  }
  current = &reporter_;
}

RemarkScope::~RemarkScope() { current = outer_; }

bool WantsRemarks() { return current != nullptr && *current; }

SourceLine LineOf(const Loop& loop) {
  if (HasSite(loop)) return Parse(LocationOf(loop.begin->getArgOperand(kLoopSite)));
  if (loop.next == nullptr) return {};
  return LineOfStatement(*loop.Header(), *loop.begin->getFunction());
}

void Remark(const Loop& loop, const llvm::Twine& text) {
  if (WantsRemarks()) RemarkAt(LineOf(loop), text);
}

void Remark(const llvm::Function& kernel, const llvm::Twine& text) {
  RemarkAt(Parse(AttributeOf(kernel, kLocationAttribute)), text);
}

void TakeStoredRemarks(llvm::Module& module) {
  for (llvm::GlobalVariable& stored : llvm::make_early_inc_range(module.globals())) {
    if (!stored.getName().starts_with(kStoredRemark)) continue;
    const auto [location, text] =
        llvm::cast<llvm::ConstantDataArray>(stored.getInitializer())->getAsString().split('\0');
    RemarkAt(Parse(location), text);
    stored.eraseFromParent();
  }
}

void RemarkOnOrderedLoops(llvm::Function& kernel) {
  if (!WantsRemarks() || !IsFromDirectives(kernel)) return;
  const bool is_serial = AttributeOf(kernel, kKernelAttribute) == kSerialKernel;
  auto text = [&](const char* reason) {
    return std::string("loop is sequential") + (is_serial ? ": it is in a serial region" : reason);
  };
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::BasicBlock& header = *loop->getHeader();
    auto next = llvm::find_if(header, [](auto& step) { return AsMarker(&step, kLoopNextMarker); });
    if (next == header.end()) {
      RemarkAt(LineOfStatement(header, kernel), text(": no directive makes it parallel"));
      continue;
    }
    const Loop marked = {llvm::cast<llvm::CallInst>(next->getOperand(0))};
    if (is_serial || !marked.IsIndependentAnywhere()) Remark(marked, text(", as written"));
  }
}

void RemarkOnCpuLevels(llvm::Function& function) {
  if (!WantsRemarks() || !IsFromDirectives(function)) return;
  for (LoopNest nest(function); const Loop& loop : nest.Loops()) {
    if (loop.Request() == 0 || !HasSite(loop)) continue;
    Remark(loop, (loop.Request() & kGangDimensionMask) != 0
                     ? "on a CPU, loop is gang: the threads share it"
                     : "on a CPU, one thread runs all of the loop");
  }
}

void RemarkOnGpuLevels(llvm::Function& kernel) {
  if (!WantsRemarks() || !IsFromDirectives(kernel)) return;
  for (LoopNest nest(kernel); const Loop& loop : nest.Loops()) {
    if (loop.Request() == 0 || !HasSite(loop)) continue;
    const std::string levels = GpuLevelsOf(loop);
    Remark(loop, levels.empty() ? "loop is sequential: other loops of its nest have all the threads"
                                : "loop is " + levels);
  }
}

}  // namespace hetc::codegen
