// Sends a file's heap allocations to the runtime, which gives managed memory where it can.
//
//   call ptr @malloc(i64 %n)   =>   call ptr @hetc_managed_malloc(i64 %n)
//
// `free` and `delete` stay as they are: the runtime replaces `free` for the whole process, because
// other libraries release these blocks too.

#ifndef HETC_CODEGEN_MANAGED_MEMORY_H_
#define HETC_CODEGEN_MANAGED_MEMORY_H_

namespace llvm {
class Module;
}

namespace hetc::codegen {

void UseManagedMemory(llvm::Module& host);

// Has the data clauses of the whole program leave managed memory in place.
void ShareManagedMemory(llvm::Module& host);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_MANAGED_MEMORY_H_
