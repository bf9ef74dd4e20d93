// Device code keeps no debug information. What `emu` needs for its messages travels as metadata,
// which every other target ignores. A step that replaces an access can copy it with
// CopySourceNotes.
//
//   %x = load float, ptr %p, !hetc.name !{!"grid.cells"}, !hetc.line !{!"heat.c", i64 12}

#ifndef HETC_CODEGEN_SOURCE_NOTES_H_
#define HETC_CODEGEN_SOURCE_NOTES_H_

#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

// On accesses, and on the computations of their addresses, since merged loads lose metadata. A name
// is that of the array or pointer; a copy has the destination's and then the source's.
inline constexpr char kNameNote[] = "hetc.name";
inline constexpr char kLineNote[] = "hetc.line";
// On a `hetc.loop.begin` whose iterations depend on each other through a scalar: a name note, and
// the line notes of a read and of a write.
inline constexpr char kCarriedNote[] = "hetc.carried";

inline void CopySourceNotes(const llvm::Instruction& from, llvm::Instruction& to) {
  for (const char* kind : {kNameNote, kLineNote}) to.setMetadata(kind, from.getMetadata(kind));
}

// Before anything is inlined, which drops the addresses of first members.
void NoteNames(llvm::Module& host, llvm::ArrayRef<llvm::CallInst*> launches);
// Once loops have their bodies, and before flattening drops a sum that nothing reads.
void NoteCarriedScalars(llvm::Module& host, llvm::ArrayRef<llvm::CallInst*> launches);
// After that, when the calls that are inlined tell which line is the user's.
void NoteLines(llvm::Module& host, llvm::ArrayRef<llvm::CallInst*> launches);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_SOURCE_NOTES_H_
