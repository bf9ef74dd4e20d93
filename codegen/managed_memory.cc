#include "codegen/managed_memory.h"

#include "codegen/kernel_form.h"
#include "codegen/launch_code.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace hetc::codegen {
namespace {

constexpr llvm::StringLiteral kCAllocators[] = {"malloc", "calloc", "realloc", "aligned_alloc",
                                                "posix_memalign"};

// `new` and `new[]`: plain, aligned and nothrow.
constexpr llvm::StringLiteral kNewOperators[] = {"_Znwm",
                                                 "_Znam",
                                                 "_ZnwmSt11align_val_t",
                                                 "_ZnamSt11align_val_t",
                                                 "_ZnwmRKSt9nothrow_t",
                                                 "_ZnamRKSt9nothrow_t",
                                                 "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                                 "_ZnamSt11align_val_tRKSt9nothrow_t"};
constexpr uint64_t kDefaultNewAlignment = 16;

// Its first member is the function with which Flang's runtime allocates the program's data.
constexpr llvm::StringLiteral kFlangAllocators = "_ZN7Fortran7runtime17allocatorRegistryE";

// Null unless the file takes that function from a library.
llvm::Function* LibraryFunction(llvm::Module& host, llvm::StringRef name,
                                const llvm::TargetLibraryInfo& library) {
  llvm::Function* function = host.getFunction(name);
  llvm::LibFunc known = llvm::NotLibFunc;
  const bool is_library =
      function != nullptr && function->isDeclaration() && library.getLibFunc(*function, known);
  return is_library ? function : nullptr;
}

// Only the original knows of new-handlers and exceptions, so it remains the fallback.
void WrapNew(llvm::Function& original) {
  llvm::IRBuilder<> builder(original.getContext());
  llvm::Function* wrapper =
      DefineFunction(builder, *original.getParent(), "hetc.managed" + original.getName(),
                     builder.getPtrTy(), original.getFunctionType()->params());
  if (!original.doesNotThrow()) wrapper->removeFnAttr(llvm::Attribute::NoUnwind);
  wrapper->setUWTableKind(llvm::UWTableKind::Default);
  wrapper->setReturnDoesNotAlias();
  original.replaceAllUsesWith(wrapper);

  const auto arguments =
      llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(wrapper->args()));
  const bool is_aligned = arguments.size() > 1 && arguments[1]->getType()->isIntegerTy();
  llvm::Value* alignment = is_aligned ? arguments[1] : builder.getInt64(kDefaultNewAlignment);
  llvm::Value* managed =
      EmitCall(builder, "hetc_managed_new", builder.getPtrTy(), {arguments[0], alignment});
  auto* done = llvm::BasicBlock::Create(builder.getContext(), "", wrapper);
  auto* fallback = llvm::BasicBlock::Create(builder.getContext(), "", wrapper);
  builder.CreateCondBr(builder.CreateIsNull(managed), fallback, done);
  builder.SetInsertPoint(done);
  builder.CreateRet(managed);
  builder.SetInsertPoint(fallback);
  builder.CreateRet(builder.CreateCall(&original, arguments));
}

void RedirectFlangRuntime(llvm::Module& host) {
  llvm::IRBuilder<> builder(host.getContext());
  llvm::Function* constructor =
      DefineFunction(builder, host, "hetc.managed_fortran", builder.getVoidTy(), {});
  llvm::FunctionCallee allocate =
      host.getOrInsertFunction("hetc_managed_fortran_allocate", builder.getPtrTy(),
                               builder.getInt64Ty(), builder.getPtrTy());
  builder.CreateStore(allocate.getCallee(),
                      host.getOrInsertGlobal(kFlangAllocators, builder.getPtrTy()));
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(host, constructor, kRegistrationPriority);
}

}  // namespace

void UseManagedMemory(llvm::Module& host) {
  const llvm::TargetLibraryInfoImpl functions(host.getTargetTriple());
  const llvm::TargetLibraryInfo library(functions);
  for (const llvm::StringRef name : kCAllocators) {
    if (llvm::Function* allocator = LibraryFunction(host, name, library)) {
      // The optimiser goes on knowing it for an allocator.
      llvm::inferNonMandatoryLibFuncAttrs(*allocator, library);
      allocator->setName("hetc_managed_" + name);
    }
  }
  for (const llvm::StringRef name : kNewOperators) {
    if (llvm::Function* original = LibraryFunction(host, name, library)) WrapNew(*original);
  }
  const bool uses_flang_runtime = llvm::any_of(host, [](const llvm::Function& function) {
    return function.getName().starts_with("_FortranA");
  });
  if (uses_flang_runtime) RedirectFlangRuntime(host);
}

void ShareManagedMemory(llvm::Module& host) {
  llvm::IRBuilder<> builder(host.getContext());
  // runtime/managed/free.cc looks for it.
  llvm::GlobalVariable* sign =
      host.getOrInsertGlobal("hetc_managed_memory_is_shared", builder.getInt8Ty());
  sign->setInitializer(builder.getInt8(1));
  sign->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
}

}  // namespace hetc::codegen
