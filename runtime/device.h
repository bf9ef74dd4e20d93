// What a back end provides: memory, in-order streams of work, and kernels.
// Everything above it (present table, pooling, queues, launch shapes) is shared by all back ends.
// Outside back ends are compiled against these layouts: see kHetcBackEndVersion.

#ifndef HETC_RUNTIME_DEVICE_H_
#define HETC_RUNTIME_DEVICE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "runtime/abi.h"

namespace hetc::runtime {

// The name that ACC_DEVICE_TYPE takes.
const char* DeviceTypeName(int32_t type);

// What a GPU can run at once.
struct GridLimits {
  int64_t warp_size;
  int64_t resident_threads;
  int64_t resident_gangs;
  int64_t default_gangs;  // The most that a launch gets without asking.
  int64_t gangs[3];
  int64_t scratch_bytes;  // The most that a launch gets without asking for a number of gangs.
};

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string driver;
  size_t memory_bytes = 0;
  size_t pool_bytes = 0;  // How much unused memory is worth keeping.
  size_t slab_bytes = 0;  // If it is not zero, small blocks are cut from allocations of this size.
  // Kernels use the host's memory and CPU code. Otherwise they are GPU-mapped, within `grid`.
  bool shares_memory = false;
  // No other library allocates on it, so every device address is the runtime's own.
  bool checks_addresses = false;
  GridLimits grid = {};
  std::string arch;  // What --offload-arch calls it.
};

// A GPU-mapped kernel, ready to run on one device.
struct LoadedKernel {
  const HetcDeviceKernel* code = nullptr;
  void* function = nullptr;
  int64_t max_threads = 0;
  // How many of its gangs the device runs at once, if each has one warp, two, and so on. Zero if
  // that is not known.
  std::array<int32_t, 32> resident_gangs = {};
};

struct Launch {
  const HetcKernel* kernel;
  const LoadedKernel* loaded;  // Null for CPU code.
  HetcSizes sizes;             // All positive.
  const void* parameter;
  size_t parameter_bytes;
};

enum class Direction : uint8_t { kToDevice, kToHost, kOnDevice };

// `rows` runs of `bytes`, which are `pitch` apart on both sides.
struct Transfer {
  Direction direction;
  void* to;
  const void* from;
  size_t bytes;
  size_t rows = 1;
  size_t pitch = 0;
};

// A point in a stream's work.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool Reached() = 0;
  virtual void Wait(const HetcSite* site) = 0;
};

// A marker that notes when it is reached.
class Timestamp : public Marker {
 public:
  // Both are reached, and of one stream.
  virtual double SecondsAfter(const Timestamp& earlier) const = 0;
};

// Work runs in order, perhaps after the call that asks for it returns. Any thread may call.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void Copy(const HetcSite* site, const Transfer& transfer) = 0;
  // Copies to the device the bytes that are at `host` now. No driver sees that address.
  virtual void Send(const HetcSite* site, void* device, const void* host, size_t bytes) = 0;
  virtual void Zero(const HetcSite* site, void* device, size_t bytes) = 0;
  // Reads the parameter before it returns.
  virtual void Run(const Launch& launch) = 0;
  // The end of the work so far, or null if that is known to be done.
  virtual std::shared_ptr<Marker> Mark() = 0;
  // Holds later work back until `marker`, from a device of the same type, is reached.
  virtual void After(const HetcSite* site, std::shared_ptr<Marker> marker) = 0;
  virtual void Synchronize(const HetcSite* site) = 0;
  // False if it is known that kernels cannot reach this address of the host.
  virtual bool MayReach(const void* host) { return true; }
  // False if it is known that the work so far does not write this address of the host.
  virtual bool MayWrite(const void* host) { return true; }
  // The vendor's handle.
  virtual void* Native() { return nullptr; }
  // The end of the work so far. Without it, HETC_PROFILE waits for each piece of work to time it.
  virtual std::shared_ptr<Timestamp> Stamp() { return nullptr; }
};

// Making one is cheap and starts nothing. All but `info`, `Suitability` and `Forget` need `Start`.
class Device {
 public:
  virtual ~Device() = default;
  const DeviceInfo& info() const { return info_; }

  // Readies the device for the calling thread. It may be called again.
  virtual void Start(const HetcSite* site) {}
  // Aligned to 256 bytes; null if there is no room.
  virtual void* Allocate(const HetcSite* site, size_t bytes) = 0;
  virtual void Free(void* memory, size_t bytes) = 0;
  virtual size_t FreeBytes() = 0;
  // Memory that kernels and the host both use in place, aligned to 256 bytes. Null if there is no
  // room, or the device has no such memory.
  virtual void* AllocateManaged(size_t bytes) { return nullptr; }
  virtual void FreeManaged(void* memory, size_t bytes) {}
  // Called when the first `bytes` of an allocation get a new owner.
  virtual void Recycle(void* memory, size_t bytes) {}
  // A stream for a synchronous queue is synchronized after each directive.
  virtual std::unique_ptr<Stream> NewStream(const HetcSite* site, bool asynchronous) = 0;

  // Zero if the device cannot run an image of its own type; the higher, the better.
  virtual int Suitability(const HetcImage& image) const { return 0; }
  virtual LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) { return {}; }
  virtual void Forget(const HetcImage& image) {}

 protected:
  DeviceInfo info_;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DEVICE_H_
