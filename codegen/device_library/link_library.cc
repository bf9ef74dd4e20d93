#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "codegen/device_library/device_library.h"
#include "codegen/device_library/embedded_library.h"
#include "codegen/device_library/link_bitcode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::codegen {

// The build generates their definitions.
extern const char* const kLibraryBitcode;
extern const size_t kLibraryBitcodeSize;

namespace {

// Under its own name, an internal `memcpy` would capture the calls that a back end makes.
constexpr char kExportPrefix[] = "hetc_device_";

// A function that takes a stream, and the one that does the same without.
struct StreamFunction {
  const char* name;
  unsigned stream;   // The first argument to drop.
  unsigned dropped;  // How many are.
  const char* replacement;
};

constexpr StreamFunction kStreamFunctions[] = {
    {"fprintf", 0, 1, "printf"},       {"__fprintf_chk", 0, 2, "printf"},
    {"__printf_chk", 0, 1, "printf"},  {"fputc", 1, 1, "putchar"},
    {"putc", 1, 1, "putchar"},         {"fputs", 1, 1, "console_puts"},
    {"fwrite", 3, 1, "console_write"}, {"fflush", 0, 1, "console_flush"},
};

llvm::SmallVector<llvm::CallInst*> CallsOf(llvm::Module& module, llvm::StringRef name) {
  llvm::SmallVector<llvm::CallInst*> calls;
  llvm::Function* function = module.getFunction(name);
  if (function == nullptr || !function->isDeclarationForLinker()) return calls;
  for (llvm::Use& use : function->uses()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    if (call != nullptr && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

void ReplaceWithCall(llvm::Instruction& old, llvm::StringRef name, llvm::FunctionType* type,
                     llvm::ArrayRef<llvm::Value*> arguments) {
  auto* call = llvm::CallInst::Create(old.getModule()->getOrInsertFunction(name, type), arguments,
                                      "", old.getIterator());
  call->setDebugLoc(old.getDebugLoc());
  old.replaceAllUsesWith(call);
  old.eraseFromParent();
}

// A throw ends the program, so the exception need not be constructed.
void CutThrowsShort(llvm::Module& module) {
  const auto calls = CallsOf(module, "__cxa_allocate_exception");
  for (const llvm::WeakVH& handle : llvm::SmallVector<llvm::WeakVH>(calls.begin(), calls.end())) {
    auto* call = llvm::cast_or_null<llvm::CallInst>(handle);
    if (call == nullptr) continue;
    llvm::changeToUnreachable(call->getNextNode());
    llvm::EliminateUnreachableBlocks(*call->getFunction());
  }
}

// True of stdout and stderr, of fflush's null and of __printf_chk's flag.
bool MeansConsole(const llvm::Value& stream) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&stream);
  if (load == nullptr) return llvm::isa<llvm::ConstantData>(stream);
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(load->getPointerOperand());
  return global != nullptr && (global->getName() == "stdout" || global->getName() == "stderr");
}

void DropStream(llvm::CallInst& call, const StreamFunction& function) {
  llvm::SmallVector<llvm::Type*> parameters(call.getFunctionType()->params());
  if (parameters.size() < function.stream + function.dropped) return;
  llvm::Value* stream = call.getArgOperand(function.stream);
  if (!MeansConsole(*stream)) return;
  const auto drop = [&](auto& list) {
    list.erase(list.begin() + function.stream, list.begin() + function.stream + function.dropped);
  };
  llvm::SmallVector<llvm::Value*> arguments(call.args());
  drop(parameters);
  drop(arguments);
  auto* type =
      llvm::FunctionType::get(call.getType(), parameters, call.getFunctionType()->isVarArg());
  ReplaceWithCall(call, function.replacement, type, arguments);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(stream);
}

// The function of compiler-rt that a host's back end calls for `instruction`, or null.
const char* ImpliedFunction(const llvm::Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy(128)) return nullptr;
  switch (instruction.getOpcode()) {
    case llvm::Instruction::SDiv:
      return "__divti3";
    case llvm::Instruction::UDiv:
      return "__udivti3";
    case llvm::Instruction::SRem:
      return "__modti3";
    case llvm::Instruction::URem:
      return "__umodti3";
    default:
      return nullptr;
  }
}

void MakeImpliedCalls(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const char* name = ImpliedFunction(instruction);
    if (name == nullptr) continue;
    llvm::Value* a = instruction.getOperand(0);
    llvm::Value* b = instruction.getOperand(1);
    auto* type = llvm::FunctionType::get(a->getType(), {a->getType(), b->getType()}, false);
    ReplaceWithCall(instruction, name, type, {a, b});
  }
}

void EraseUnusedDeclarations(llvm::Module& module) {
  const auto erase_from = [](auto&& globals) {
    for (auto& global : llvm::make_early_inc_range(globals)) {
      if (!global.isDeclarationForLinker()) continue;
      global.removeDeadConstantUsers();
      if (global.use_empty()) global.eraseFromParent();
    }
  };
  erase_from(module.functions());
  erase_from(module.globals());
}

bool LacksDefinition(const llvm::Function& function) {
  return function.isDeclarationForLinker() && !function.isIntrinsic() && !function.use_empty();
}

// Renames the declarations that `library` can define; says whether there are any.
bool RequestExports(llvm::Module& module, const llvm::Module& library) {
  bool requested = false;
  for (llvm::Function& function : module) {
    if (!LacksDefinition(function)) continue;
    const llvm::Function* definition = FindExport(library, function.getName());
    if (definition == nullptr || definition->getFunctionType() != function.getFunctionType()) {
      continue;
    }
    function.deleteBody();
    function.setName(definition->getName());
    requested = true;
  }
  return requested;
}

void Internalize(llvm::Module& module, const llvm::StringSet<>& names) {
  for (llvm::GlobalObject& global : module.global_objects()) {
    if (global.isDeclaration() || !names.contains(global.getName())) continue;
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
    global.setComdat(nullptr);
    // Frees the name, which a later request must be able to declare.
    global.setName(global.getName().str() + "_linked");
  }
}

}  // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> OpenLibrary(llvm::LLVMContext& context) {
  const llvm::StringRef bitcode(kLibraryBitcode, kLibraryBitcodeSize);
  return llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "the device library"), context);
}

const llvm::Function* FindExport(const llvm::Module& library, const llvm::Twine& name) {
  return library.getFunction((kExportPrefix + name).str());
}

llvm::Error LinkExports(llvm::Module& module) {
  // One export may call another by its public name.
  while (llvm::any_of(module, LacksDefinition)) {
    llvm::Expected<std::unique_ptr<llvm::Module>> library = OpenLibrary(module.getContext());
    if (!library) return library.takeError();
    if (!RequestExports(module, **library)) break;
    if (llvm::Error error =
            LinkBitcode(module, std::move(*library), llvm::Linker::LinkOnlyNeeded, Internalize)) {
      return error;
    }
  }
  return llvm::Error::success();
}

llvm::Error LinkDeviceLibrary(llvm::Module& module) {
  CutThrowsShort(module);
  for (const StreamFunction& function : kStreamFunctions) {
    for (llvm::CallInst* call : CallsOf(module, function.name)) DropStream(*call, function);
  }
  for (llvm::Function& function : module) MakeImpliedCalls(function);
  if (llvm::Error error = LinkExports(module)) return error;
  EraseUnusedDeclarations(module);
  return llvm::Error::success();
}

}  // namespace hetc::codegen
