#include "plugins/targets/emu/translate/unsupported.h"

#include <string>

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "plugins/targets/emu/translate/shared_memory.h"
#include "plugins/targets/emu/translate/vendor_calls.h"

namespace hetc::emu {
namespace {

std::string Quoted(const llvm::GlobalValue& symbol) {
  constexpr size_t kMostLetters = 200;
  std::string name = llvm::demangle(DeviceName(symbol));
  if (name.size() > kMostLetters) name.replace(kMostLetters, name.size(), "...");
  return "'" + name + "'";
}

const llvm::Instruction* FirstUse(const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    const auto* found = llvm::dyn_cast<llvm::Instruction>(user);
    if (found == nullptr && !llvm::isa<llvm::GlobalValue>(user)) found = FirstUse(*user);
    if (found != nullptr) return found;
  }
  return nullptr;
}

// The innermost line that is not in a system's header, which have full paths.
std::string PlaceOf(const llvm::Instruction* use) {
  const llvm::DILocation* place = use != nullptr ? use->getDebugLoc().get() : nullptr;
  if (place == nullptr) return "hetc";
  while (place->getInlinedAt() != nullptr && place->getFilename().contains("/include/")) {
    place = place->getInlinedAt();
  }
  return (place->getFilename() + ":" + llvm::Twine(place->getLine())).str();
}

// Empty if the symbol is fine.
std::string Complaint(const llvm::GlobalObject& symbol) {
  if (!symbol.isDeclaration() || symbol.use_empty()) return "";
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  if (function != nullptr && function->isIntrinsic()) {
    if (function->getIntrinsicID() == llvm::Intrinsic::vastart) {
      return "emu cannot run a device function with a variable number of arguments";
    }
    const bool is_vendors = function->isTargetIntrinsic() ||
                            function->getIntrinsicID() == llvm::Intrinsic::not_intrinsic;
    return is_vendors ? "emu cannot run the intrinsic " + Quoted(symbol) : "";
  }
  if (!symbol.getName().ends_with(kDeviceSuffix) ||
      symbol.getAddressSpace() == kSharedAddressSpace) {
    return "";
  }
  const llvm::StringRef name = symbol.getName();
  if (name.starts_with("__") || name.starts_with("cuda") || name.starts_with("hip")) {
    return "emu has no device function " + Quoted(symbol);
  }
  return "undefined device symbol " + Quoted(symbol) +
         "; one in another file needs -fgpu-rdc, and that file in the link";
}

}  // namespace

llvm::Error ReportUnsupported(const llvm::Module& device) {
  llvm::SmallVector<std::string> lines;
  llvm::StringSet<> said;
  const auto report = [&](const llvm::Instruction* use, const std::string& what) {
    if (what.empty() || !said.insert(what).second) return;
    lines.push_back(PlaceOf(use) + ": error: " + what +
                    (use != nullptr ? " (in " + Quoted(*use->getFunction()) + ")" : ""));
  };
  for (const llvm::GlobalObject& symbol : device.global_objects()) {
    report(symbol.isDeclaration() ? FirstUse(symbol) : nullptr, Complaint(symbol));
  }
  for (const llvm::Function& function : device) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !call->isInlineAsm()) continue;
      llvm::SmallVector<llvm::StringRef> words;
      llvm::SplitString(llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString(),
                        words);
      report(call, "emu cannot run the inline assembly '" + llvm::join(words, " ") + "'");
    }
  }
  if (!device.getModuleInlineAsm().empty()) {
    report(nullptr, "emu cannot run assembly outside functions in device code");
  }
  return lines.empty() ? llvm::Error::success() : llvm::createStringError(llvm::join(lines, "\n"));
}

}  // namespace hetc::emu
