// The names of the functions and attributes that make up the kernel form (kernel_form.h).

#ifndef HETC_CODEGEN_MARKER_NAMES_H_
#define HETC_CODEGEN_MARKER_NAMES_H_

#include <cstdint>

namespace hetc::codegen {

inline constexpr char kLaunchMarker[] = "hetc.launch";
inline constexpr char kLoopBeginMarker[] = "hetc.loop.begin";
inline constexpr char kLoopNextMarker[] = "hetc.loop.next";
inline constexpr char kLoopIndexMarker[] = "hetc.loop.index";
inline constexpr char kLoopEndMarker[] = "hetc.loop.end";
inline constexpr char kInductionMarker[] = "hetc.induction.i";  // The width follows.
inline constexpr char kReduceMarker[] = "hetc.reduce";
inline constexpr char kIdentityMarker[] = "hetc.identity";

// An operand bundle on the `begin` of a tiled loop: the trip counts that it had before. Its first
// dimensions then count tiles, and as many more count the points of a tile.
inline constexpr char kUntiledTripsBundle[] = "hetc.untiled_trips";

// The scope of atomic operations that the threads of one device share.
inline constexpr char kDeviceScope[] = "device";

// The value says how the code outside loops runs: by every gang; with all its loops by one thread;
// or as if by one gang.
inline constexpr char kKernelAttribute[] = "hetc.kernel";
inline constexpr char kRedundantKernel[] = "redundant";
inline constexpr char kSerialKernel[] = "serial";
inline constexpr char kOnceKernel[] = "once";
// On a kernel: for each parameter, the size of the lone scalar it points to, or 0; as in "0,8,0".
inline constexpr char kScalarsAttribute[] = "hetc.scalars";

// On a kernel that is launched only on one kind of device, and needs no code for the other.
inline constexpr char kDevicesAttribute[] = "hetc.devices";
inline constexpr char kCpuOnly[] = "cpu";
inline constexpr char kGpuOnly[] = "gpu";

// What a loop asks for, in one byte for each kind of device.
enum LoopRequest : uint8_t {
  kGangDimensionMask = 3,  // 1 to 3 asks for that dimension of the gangs.
  kRequestWorker = 4,
  kRequestVector = 8,
  kRequestIndependent = 16,  // Without it the loop runs in order.
  kRequestNoGang = 32,       // It is in a routine that gangs call each for themselves.
  kRequestAuto = 64,         // It is independent if that can be shown.
};

// Which byte of a loop's requests a device reads.
enum class DeviceFamily : uint8_t { kOther, kCpu, kNvidia, kRadeon };

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_MARKER_NAMES_H_
