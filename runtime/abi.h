// What compiled programs call, and the tables that the compiler writes for the runtime.
// Objects hold these layouts, so any change to them raises kHetcAbiVersion.

#ifndef HETC_RUNTIME_ABI_H_
#define HETC_RUNTIME_ABI_H_

#include <cstddef>
#include <cstdint>

extern "C" {
#pragma GCC visibility push(default)

inline constexpr int32_t kHetcAbiVersion = 2;
// Later versions only add to this one, so its objects run as they are.
inline constexpr int32_t kHetcOldestAbiVersion = 1;

// A directive's place in the source.
struct HetcSite {
  const char* file;
  int64_t line;
};

// ---- Devices and queues -------------------------------------------------------------------------

// The values of acc_device_t that name one kind of device.
enum HetcDeviceType : int32_t {
  kHetcDeviceDefault = 1,
  kHetcDeviceHost = 2,
  kHetcDeviceNotHost = 3,
  kHetcDeviceNvidia = 4,
  kHetcDeviceRadeon = 5,
  kHetcDeviceMulticore = 6,
  kHetcDeviceOpenCl = 7,
  kHetcDeviceEmu = 8,
};

inline constexpr int64_t kHetcAsyncNoValue = -1;  // acc_async_noval
inline constexpr int64_t kHetcAsyncSync = -2;     // acc_async_sync
inline constexpr int64_t kHetcCurrent = -1;       // As a device type or number.

// One activity queue of one device. It stays valid until the program ends.
struct HetcQueue;

// The queue `async` of the calling thread's current device; or, if `offload` is zero, the host's
// synchronous queue, on which data actions do nothing and kernels run on the calling thread.
HetcQueue* hetc_queue(const HetcSite* site, int32_t offload, int64_t async);

// The current device's type, by which `device_type` clauses are chosen.
int32_t hetc_device_type(const HetcSite* site);

// Holds `queue` back until the `count` queues named in `asyncs` (all, if none) of device
// `device_number` have finished their present work. A synchronous queue blocks the caller.
void hetc_wait(const HetcSite* site, HetcQueue* queue, int64_t device_number, const int64_t* asyncs,
               int64_t count);

void hetc_init(const HetcSite* site, int32_t enabled, int64_t device_type, int64_t device_number);
void hetc_shutdown(const HetcSite* site, int32_t enabled, int64_t device_type,
                   int64_t device_number);
// A negative `device_number` asks for the default one, and counts only with `has_number`.
void hetc_set_device(const HetcSite* site, int32_t enabled, int64_t device_type, int32_t has_number,
                     int64_t device_number);
void hetc_set_default_async(const HetcSite* site, int32_t enabled, int64_t async);

// ---- Data ---------------------------------------------------------------------------------------

enum HetcDataFlags : uint32_t {
  kHetcToDevice = 1U << 0,     // Copy when the mapping is made; in an update, copy now.
  kHetcToHost = 1U << 1,       // Copy when the mapping ends; in an update, copy now.
  kHetcZero = 1U << 2,         // Fill new device memory with zeros.
  kHetcPresent = 1U << 3,      // Absence is an error.
  kHetcIfPresent = 1U << 4,    // Absence is no error and maps nothing; `device` is then `base`.
  kHetcLookUp = 1U << 5,       // Only find `device`: no count changes and nothing is attached.
  kHetcPointerOnly = 1U << 6,  // `attach` and `detach`: act on `holder` alone.
  kHetcDynamic = 1U << 7,      // Use the dynamic reference count instead of the structured one.
  kHetcFinalize = 1U << 8,
  // With kHetcPointerOnly: `holder` is a pointer that the kernel may assign, and comes back as a
  // host address.
  kHetcImplicit = 1U << 9,  // No clause names it, so a mapping of any part of it will do.
  kHetcAlways = 1U << 10,   // Copy even if the mapping neither starts nor ends here.
  // After the zero that ends `name` comes the type of its elements (runtime/data/variable.h).
  kHetcTyped = 1U << 16,
};

// `count` items, `stride` bytes apart (perhaps negative), from item `first` on.
struct HetcDimension {
  int64_t first;
  int64_t count;
  int64_t stride;
  // The items are pointers, as in `a[0:n][0:m]` for `double** a`; each is the base of the
  // dimensions before this one.
  int32_t indirect;
  int32_t origin = 0;  // The subscript of item zero, for messages; or kHetcNoOrigin.
};

inline constexpr int32_t kHetcNoOrigin = INT32_MIN;

// One variable of a data clause. Dimensions go from the innermost out; the first spans the bytes
// of one element. A null `base` or an empty section maps nothing.
struct HetcOperand {
  const char* name;  // As the user wrote it.
  void* base;        // The address of item zero in every dimension, inside the section or not.
  // The pointer or Fortran descriptor that holds `base` as its first member, or null. If it is
  // present it is attached: its `holder_bytes` go to the device, with the device's address.
  void* holder;
  int64_t holder_bytes;
  const HetcDimension* dimensions;
  int32_t rank;
  uint32_t flags;
  void* device;  // Set on entry: what `base` becomes on the device.
};

// Each takes all the operands of one directive, so that clauses that overlap act as one. A data
// region passes the same array to both. On a synchronous queue, all work is done on return.
void hetc_data_enter(const HetcSite* site, HetcQueue* queue, HetcOperand* operands, int64_t count);
void hetc_data_exit(const HetcSite* site, HetcQueue* queue, HetcOperand* operands, int64_t count);
void hetc_data_update(const HetcSite* site, HetcQueue* queue, HetcOperand* operands, int64_t count);

// Maps static data on every device, now or when the device starts, without starting any.
void hetc_data_declare(const HetcSite* site, HetcOperand* operands, int64_t count);

// A copy of `bytes` at `host` as they are now, which the calling thread's next launch on `queue`
// may read. All that launch's stages see it, and it is freed after them.
const void* hetc_snapshot(const HetcSite* site, HetcQueue* queue, const void* host, int64_t bytes);

inline constexpr int64_t kHetcLargestScalar = 32;

// Where the host can read the scalar at `host` as the next launch on `queue` would find it under a
// `copy` clause. That may wait for the queue. It holds until the calling thread's next call.
const void* hetc_current_value(const HetcSite* site, HetcQueue* queue, const void* host,
                               int64_t bytes);

// ---- Kernels ------------------------------------------------------------------------------------

enum HetcLevels : uint32_t { kHetcGang = 1U << 0, kHetcWorker = 1U << 1, kHetcVector = 1U << 2 };

// The gang that a call of a kernel's CPU code stands for.
struct HetcGang {
  int64_t id[3];
  int64_t count[3];
  // A kernel with `spans` shares out only these rows.
  int64_t first_row = 0;
  int64_t end_row = INT64_MAX;
  // If it is set, such a kernel takes what it reads first from here, as `spans` left it.
  const int64_t* inputs = nullptr;
};

// What one access of a kernel may touch. The rows are the iterations of the first dimension of its
// gang loop; row r has `bytes` from `start + r * stride` on.
struct HetcSpan {
  int64_t start;
  int64_t bytes;
  int64_t stride;
  int64_t writes;
};

inline constexpr size_t kHetcMostSpans = 96;
inline constexpr size_t kHetcMostInputs = 64;

enum HetcKernelTraits : int64_t {
  // Gangs share out work. If not, one gang runs unless the launch asks for more.
  kHetcHasGangLoops = 1,
  kHetcIsDescribed = 2,  // Without it, the kernel ends before its member `work`.
  // For HETC_COMPARE: it uses the value of an atomic operation, or stores one; it calls a routine
  // that `bind` replaces on a GPU.
  kHetcDependsOnOrder = 256,
  kHetcCallsBoundRoutine = 512,
};

struct HetcKernel {
  HetcSite site;
  int64_t argument_bytes;  // A multiple of 8.
  void (*run_gang)(const void* arguments, const HetcGang* gang);
  int64_t traits;
  // A kernel that runs after this one with the same arguments and sizes, or null.
  const HetcKernel* next_stage;
  // Runs as one gang whatever the launch asks for.
  int64_t single_gang;
  // Zero at first; the runtime's, to find the kernel's device code at once.
  mutable void* cache;
  // About how many operations the CPU needs for a launch. May be null.
  int64_t (*work)(const void* arguments);
  // Writes `span_count` spans, and returns the number of rows; or zero if they do not hold. It
  // reads
  // the sizes and pointers that the kernel starts with into `inputs`, and they have no spans. May
  // be null.
  int64_t (*spans)(const void* arguments, HetcSpan* spans, int64_t* inputs);
  int64_t span_count;
};

// What the user asked for; zero leaves the choice to the runtime.
struct HetcSizes {
  int64_t gangs[3];
  int64_t workers;
  int64_t lanes;
};

void hetc_launch(HetcQueue* queue, const HetcKernel* kernel, const void* arguments,
                 const HetcSizes* sizes);

// Host code that launches the stages of one region, with the two functions after the next.
using HetcControl = void (*)(const void* arguments, HetcQueue* queue, const HetcSizes* sizes);

// As hetc_launch, for a region whose stages are under loops or conditions.
void hetc_launch_control(const HetcSite* site, HetcQueue* queue, HetcControl control,
                         const void* arguments, const HetcSizes* sizes);
void hetc_launch_stage(HetcQueue* queue, const HetcKernel* stage, const void* arguments,
                       const HetcSizes* sizes);
// Waits for the queue, and copies what its stages left in a snapshot.
void hetc_fetch(const HetcSite* site, HetcQueue* queue, void* host, const void* snapshot,
                int64_t bytes);

// For gang loops in routines on the CPU. Outside a kernel it is gang 0 of 1.
const HetcGang* hetc_cpu_gang();

// From CPU code that runs as one gang: runs `run_gang` as the gangs that the device has threads
// for.
void hetc_cpu_fork(void (*run_gang)(const void* arguments, const HetcGang* gang),
                   const void* arguments);

// One lock for the CPU's atomic updates that are too wide for the hardware.
void hetc_cpu_lock();
void hetc_cpu_unlock();

// The level of the x86-64 psABI that this processor has, from 1 to 4.
int32_t hetc_cpu_level();
// Of its largest cache.
int64_t hetc_cpu_cache_bytes();

// ---- Tiles --------------------------------------------------------------------------------------

struct HetcRange {
  int64_t first;
  int64_t end;
};

enum HetcWalkFlags : int64_t {
  kHetcByColumns = 1,  // The tiles of a column share data, so they should follow each other.
  kHetcIsUneven = 2,   // Tiles differ in cost.
};

// One gang's way through `batches` grids of `rows` by `lanes` iterations with `steps` steps each.
struct HetcWalk {
  int64_t gang;
  int64_t gangs;
  int64_t batches;
  int64_t rows;
  int64_t lanes;
  int64_t steps;
  int64_t tile_rows;
  int64_t tile_lanes;
  int64_t panel_bytes;  // For each step of each column of tiles.
  int64_t state_bytes;  // For each tile. If both are zero, all steps come at once.
  int64_t flags;

  // The present block. The steps of one piece of the grid come in order, and nothing in between.
  int64_t batch;
  HetcRange block_rows;
  HetcRange block_lanes;
  HetcRange block_steps;
  void* panels;
  void* states;  // They are kept from one block of steps to the next.

  int64_t progress[4];  // The runtime's.
};

// Returns zero if there is no other block.
int32_t hetc_cpu_next_block(HetcWalk* walk, int32_t is_first);

// ---- Atomic updates that are put off ------------------------------------------------------------

// The updates of one variable, combined.
struct HetcTally {
  uint64_t key;  // The address, with a number for the kind of update in the top byte; or zero.
  uint64_t value;
};

inline constexpr int kHetcTallyKindShift = 56;

// A variable's place in it is its address, divided by its size, and masked.
struct HetcTallies {
  HetcTally* entries;
  uint64_t mask;
};

// The calling thread's table, which is empty.
const HetcTallies* hetc_cpu_tally();
// For a variable whose place has another key: applies what is there, and returns the entry that now
// has this key. It may change the table's members.
HetcTally* hetc_cpu_tally_start(uint64_t place, uint64_t key,
                                void (*apply)(void* target, const void* value));
// Applies all entries, and empties them.
void hetc_cpu_tally_finish();

// ---- Chains -------------------------------------------------------------------------------------
// Synchronous launches on the CPU may be put off, so that several run a few rows at a time, while
// those rows are in the cache. Each thread has its own chain.

// The next launch may join the chain, and its caller will use the two functions below.
void hetc_chain_next();
// Before the host reads or writes memory. Finishes the chain if that matters to it.
void hetc_chain_touch(const void* address, int64_t bytes, int32_t writes);
// Before anything else that might notice.
void hetc_chain_finish();

// ---- Plain loops --------------------------------------------------------------------------------
// They work on the host's values, whatever the present table holds.

// With fewer statement instances than this, starting the CPU's threads costs more than it saves.
inline constexpr int64_t kHetcLeastParallelWork = 8192;

// Chooses where a region of plain loops runs, given its statement instances, the bytes that a GPU
// would have to be sent or send back (`bytes` negative: it has no GPU code), and its launches. All
// are estimates. Returns a synchronous queue of the CPU, or sets `*on_gpu` and returns a queue of
// the calling thread's own, whose launches need not have finished when hetc_launch returns.
HetcQueue* hetc_loops_queue(const HetcSite* site, int64_t work, int64_t bytes, int64_t launches,
                            int32_t* on_gpu);

// Memory of the queue's device that stands for `bytes` at `host`, and holds them if `upload` is
// set. That is `host` itself if it is managed memory. With a null `host` it is scratch memory,
// which a queue of the CPU also gives. Never null; `bytes` may be zero.
void* hetc_array_begin(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                       int64_t bytes, int32_t upload);

// Waits for the queue, and copies `bytes` from `device` to `host`, unless they are the same.
void hetc_array_download(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                         const void* device, int64_t bytes);

// Waits for the queue, and releases what hetc_array_begin gave for `host`.
void hetc_array_end(const HetcSite* site, HetcQueue* queue, void* host, void* device);

// ---- Managed memory -----------------------------------------------------------------------------
// What a file built with -fmanaged-memory calls in place of the C and C++ libraries' allocators.
// Each gives managed memory if it can, and else calls the function that it stands for. Both kinds
// are released by `free`, `realloc` and `delete`.

void* hetc_managed_malloc(size_t bytes);
void* hetc_managed_calloc(size_t count, size_t bytes);
void* hetc_managed_realloc(void* memory, size_t bytes);
void* hetc_managed_aligned_alloc(size_t alignment, size_t bytes);
int hetc_managed_posix_memalign(void** memory, size_t alignment, size_t bytes);
// Null where the caller has to call `operator new` itself.
void* hetc_managed_new(size_t bytes, size_t alignment);
// An allocator for Flang's runtime, which ignores the second argument.
void* hetc_managed_fortran_allocate(size_t bytes, int64_t* queue);

// ---- Device code --------------------------------------------------------------------------------

// What a launch of a GPU kernel needs, given its arguments.
struct HetcNeeds {
  int64_t gang_iterations;  // Of its longest gang loop; negative if not known before it runs.
  // Device memory for private arrays. A launch gets gangs * (per_gang + workers * (per_worker +
  // lanes * per_lane)) bytes, aligned to 256.
  int64_t scratch_per_gang;
  int64_t scratch_per_worker;
  int64_t scratch_per_lane;
};

// A host variable that a kernel's routines use. If it is absent, the launch copies it in and, if
// `written`, out.
struct HetcGlobal {
  const char* name;
  void* host;
  int64_t bytes;
  int64_t written;
};

enum HetcKernelFlags : uint32_t {
  kHetcSynchronizes = 1U << 0,   // It has barriers or shuffles.
  kHetcWarpPerWorker = 1U << 1,  // Each worker's lanes must be exactly one warp.
  kHetcCombinesGangs = 1U << 2,  // Each gang ends in an atomic update, so fewer gangs are better.
  kHetcWholeGangs = 1U << 3,     // Each gang has exactly `max_threads` threads.
};

// A GPU-mapped kernel. A gang is a block; x counts its lanes and y its workers. A level that is
// not in `levels` has size one (gangs: unless asked for), and a block is one thread or whole warps.
// Its one parameter is the launch's arguments, then the scratch address, then the device's address
// of each global.
struct HetcDeviceKernel {
  const HetcKernel* kernel;
  const char* symbol;
  void (*emulated)(const void* parameter);  // On `emu`: one thread of the kernel.
  void (*needs)(const void* arguments, HetcNeeds* needs);
  const HetcGlobal* globals;
  int64_t global_count;
  int64_t shared_bytes;  // Dynamic shared memory for each gang.
  uint32_t levels;
  uint32_t gang_loop_levels;  // The levels that share out `gang_iterations`.
  uint32_t flags;
  uint32_t max_threads;  // For each gang.
};

// The device code of one executable or shared library for one arch.
struct HetcImage {
  int32_t abi_version;
  int32_t device_type;
  const char* arch;    // Such as "sm_90".
  const void* binary;  // For exactly that arch, or null.
  int64_t binary_bytes;
  const char* portable;  // Text that the driver compiles for that arch or a later one, or null.
  const HetcDeviceKernel* kernels;
  int64_t kernel_count;
};

// Called by constructors and destructors. Each object announces itself, and whether it was built
// for `cpu`; the device link registers one image for each arch, even if it has no kernels.
void hetc_register_object(int32_t abi_version, int32_t multicore);
void hetc_register_image(const HetcImage* image);
void hetc_unregister_image(const HetcImage* image);

// ---- The GPU that `emu` emulates ----------------------------------------------------------------

inline constexpr int32_t kHetcEmuWarpSize = 32;

struct HetcEmuThread {
  int32_t thread_id[2];
  int32_t thread_count[2];
  int32_t block_id[3];
  int32_t block_count[3];
  void* shared;
};

// The same for the whole life of the calling thread of the kernel.
const HetcEmuThread* hetc_emu_thread();
void hetc_emu_block_barrier();
void hetc_emu_warp_barrier();
// The `value` of lane `source` of the caller's warp, all of whose lanes call this together.
uint32_t hetc_emu_shuffle(uint32_t value, int32_t source);
// Ends the program with an error that names the kernel.
[[noreturn]] void hetc_emu_trap();

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_ABI_H_
