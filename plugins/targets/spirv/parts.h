// SPIR-V computes with bool, integers of 8 to 64 bits, float, double and pointers. Any other value
// is a list of such parts: an aggregate or a vector is the parts of its members, and another scalar
// is its bits in 64-bit words, from the lowest up and with zeros on top. Only phis, calls and
// returns handle it whole.
//
//   %c = xor i128 %a, %b   =>   %a0 = call i64 @part(i128 %a, i32 0) ...
//                               %c = call i128 @pack(i64 %c0, i64 %c1)

#ifndef HETC_PLUGINS_TARGETS_SPIRV_PARTS_H_
#define HETC_PLUGINS_TARGETS_SPIRV_PARTS_H_

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Type;
}

namespace hetc::plugins::spirv {

inline constexpr char kPackMarker[] = "hetc.spirv.pack";
inline constexpr char kPartMarker[] = "hetc.spirv.part";
inline constexpr char kMultiplyHighMarker[] = "hetc.spirv.u_mul_hi";  // i64 (i64, i64)

// Also true of void and of labels.
bool IsNative(const llvm::Type* type);
llvm::SmallVector<llvm::Type*> PartTypes(llvm::Type* type);

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_PARTS_H_
