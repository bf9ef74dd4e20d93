// The runtime's calls and their errors, against the vendor's own declarations of them. An argument
// names a kernel that prints or faults; calls.cases says what each must do.

#include <assert.h>
#include <string.h>

#include "gpu.h"

#ifdef __HIP__
#define EITHER(cuda, hip) hip
#else
#define EITHER(cuda, hip) cuda
#endif

// A call must fail, and be the last error until that is read.
#define FAILS(call, error)                                      \
  CHECK_EQ(((void)(call), GPU(PeekAtLastError)()), GPU(error)); \
  CHECK_EQ(GPU(GetLastError)(), GPU(error));                    \
  OK(GetLastError())

__device__ int counter = 5;
__constant__ float weights[4];
__managed__ int shared_total = 3;

__global__ void Add(int* items, int amount) { items[threadIdx.x] += amount; }
__global__ void Weigh() { shared_total += ++counter * weights[2]; }
__global__ void __launch_bounds__(64) Bounded() {
  __shared__ volatile char bytes[1000];
  bytes[threadIdx.x] = 0;
}

void TestMemory() {
  int host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  int* device = nullptr;
  OK(Malloc(&device, sizeof host));
  OK(Memcpy(device, host, sizeof host, GPU(MemcpyHostToDevice)));
  OK(Memset(device + 6, 0, 8));
  OK(Memcpy(device, device + 4, 8, GPU(MemcpyDeviceToDevice)));
  Add<<<1, 8>>>(device, 10);
  OK(Memcpy(host, device, sizeof host, GPU(MemcpyDefault)));
  CHECK(host[0] == 15 && host[2] == 13 && host[7] == 10);

  FAILS(GPU(Memcpy)(host, device + 1, sizeof host, GPU(MemcpyDeviceToHost)), ErrorInvalidValue);
  FAILS(GPU(Memcpy)(host, device, sizeof host, GPU(MemcpyHostToDevice)), ErrorInvalidValue);
  FAILS(GPU(Memcpy)(device, nullptr, 4, GPU(MemcpyHostToDevice)), ErrorInvalidValue);
  FAILS(GPU(Memcpy)(device, host, 4, GPU(MemcpyKind)(7)), ErrorInvalidMemcpyDirection);
  FAILS(GPU(Memset)(host, 0, 4), ErrorInvalidValue);
  FAILS(GPU(Free)(host), ErrorInvalidValue);
  FAILS(GPU(Free)(device + 1), ErrorInvalidValue);
  OK(Free(device));
  FAILS(GPU(Free)(device), ErrorInvalidValue);
  FAILS(GPU(Malloc)(&device, size_t{1} << 60), ErrorMemoryAllocation);
  OK(Free(nullptr));

  OK(HostRegister(host, sizeof host, 0));
  FAILS(GPU(HostRegister)(host + 1, 4, 0), ErrorHostMemoryAlreadyRegistered);
  OK(HostGetDevicePointer((void**)&device, host, 0));
  OK(HostUnregister(host));
  FAILS(GPU(HostUnregister)(host), ErrorHostMemoryNotRegistered);

  Array<int> managed(1);
  EITHER(cudaPointerAttributes, hipPointerAttribute_t) about;
  OK(PointerGetAttributes(&about, managed));
  CHECK(EITHER(about.type == cudaMemoryTypeManaged, about.isManaged) &&
        about.devicePointer == managed);
}

void TestPitchedMemory() {
  char host[2][3][5], back[2][3][5] = {};
  for (int i = 0; i < 30; ++i) host[i / 15][i / 5 % 3][i % 5] = i;
  GPU(PitchedPtr) device;
  OK(Malloc3D(&device, {5, 3, 2}));
  OK(Memset3D(device, 99, {5, 3, 2}));
  GPU(Memcpy3DParms) copy = {};
  copy.srcPtr = {host, 5, 5, 3};
  copy.srcPos = {1, 1, 0};
  copy.dstPtr = device;
  copy.extent = {4, 2, 2};
  copy.kind = GPU(MemcpyHostToDevice);
  OK(Memcpy3D(&copy));
  OK(Memcpy2D(back, 5, device.ptr, device.pitch, 5, 6, GPU(MemcpyDeviceToHost)));
  CHECK(back[0][0][0] == 6 && back[1][1][3] == 29 && back[1][1][4] == 99 && back[0][2][0] == 99);
  FAILS(GPU(Memcpy2D)(back, 4, device.ptr, device.pitch, 5, 6, GPU(MemcpyDeviceToHost)),
        ErrorInvalidPitchValue);
  OK(Free(device.ptr));
}

void TestVariables() {
  const float weight = 2;
  int value = 0;
  size_t bytes = 0;
  OK(MemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof weight));
  shared_total += 1;
  Weigh<<<1, 1>>>();
  OK(MemcpyFromSymbol(&value, counter, sizeof value));
  CHECK(value == 6 && shared_total == 16);
  OK(MemcpyFromSymbol(&value, shared_total, sizeof value));
  CHECK_EQ(value, 16);
  int* address = nullptr;
  OK(GetSymbolAddress((void**)&address, counter));
  OK(GetSymbolSize(&bytes, weights));
  Add<<<1, 1>>>(address, 4);
  OK(Memcpy(&value, address, sizeof value, GPU(MemcpyDeviceToHost)));
  CHECK(value == 10 && bytes == 16);
  FAILS(GPU(MemcpyToSymbol)(counter, &bytes, sizeof bytes), ErrorInvalidValue);
  FAILS(GPU(MemcpyToSymbol)(value, &value, sizeof value), ErrorInvalidSymbol);
  OK(DeviceReset());
  OK(MemcpyFromSymbol(&value, counter, sizeof value));
  CHECK_EQ(value, 5);
}

void TestStreams() {
  GPU(Stream_t) first, second;
  GPU(Event_t) start, end, untimed;
  OK(StreamCreate(&first));
  OK(StreamCreateWithFlags(&second, GPU(StreamNonBlocking)));
  OK(EventCreate(&start));
  OK(EventCreate(&end));
  OK(EventCreateWithFlags(&untimed, GPU(EventDisableTiming)));
  int *pinned, *device;
  CHECK_EQ(EITHER(cudaMallocHost, hipHostMalloc)(&pinned, 4), GPU(Success));
  OK(MallocAsync((void**)&device, 4, first));
  *pinned = 1;
  OK(EventRecord(start, first));
  OK(MemcpyAsync(device, pinned, 4, GPU(MemcpyHostToDevice), first));
  Add<<<1, 1, 0, first>>>(device, 2);
  OK(EventRecord(untimed, first));
  OK(StreamWaitEvent(second, untimed, 0));
  OK(MemcpyAsync(pinned, device, 4, GPU(MemcpyDeviceToHost), second));
  const auto triple = [](GPU(Stream_t), GPU(Error_t), void* data) {
    *static_cast<int*>(data) *= 3;
  };
  OK(StreamAddCallback(second, triple, pinned, 0));
  OK(EventRecord(end, second));
  OK(EventSynchronize(end));
  OK(StreamQuery(second));
  float milliseconds = -1;
  OK(EventElapsedTime(&milliseconds, start, end));
  CHECK(*pinned == 9 && milliseconds > 0);
  FAILS(GPU(EventElapsedTime)(&milliseconds, start, untimed), ErrorInvalidResourceHandle);
  OK(FreeAsync(device, second));
  FAILS(GPU(Free)(pinned), ErrorInvalidValue);
  OK(StreamDestroy(first));
  FAILS(GPU(StreamSynchronize)(first), ErrorInvalidResourceHandle);
  FAILS((Bounded<<<1, 1, 0, first>>>()), ErrorInvalidResourceHandle);
}

void TestLaunchErrors() {
  FAILS((Weigh<<<0, 1>>>()), ErrorInvalidConfiguration);
  FAILS((Weigh<<<1, 1025>>>()), ErrorInvalidConfiguration);
  FAILS((Weigh<<<1, dim3(32, 32, 2)>>>()), ErrorInvalidConfiguration);
  FAILS((Weigh<<<dim3(1, 65536), 1>>>()), ErrorInvalidConfiguration);
  FAILS((Bounded<<<1, 65>>>()), ErrorInvalidValue);
  FAILS((Bounded<<<1, 64, 64 << 10>>>()), ErrorInvalidValue);
  OK(FuncSetAttribute((const void*)Bounded, GPU(FuncAttributeMaxDynamicSharedMemorySize),
                      64 << 10));
  Bounded<<<1, 64, 64 << 10>>>();
  FINISH();
  FAILS(GPU(LaunchKernel)((const void*)TestMemory, 1, 1, nullptr, 0, nullptr),
        ErrorInvalidDeviceFunction);
  CHECK(strstr(GPU(GetErrorName)(GPU(ErrorInvalidValue)), "ErrorInvalidValue"));
  CHECK(strcmp(GPU(GetErrorString)(GPU(Success)), "no error") == 0);
}

// The first and the last members that emu fills, and some between, show that the layouts agree.
void TestQueries() {
  int count = 0;
  OK(GetDeviceCount(&count));
  FAILS(GPU(SetDevice)(count), ErrorInvalidDevice);
  struct {
    EITHER(cudaDeviceProp, hipDeviceProp_t) device;
    int after = 123;
  } guarded;
  auto& device = guarded.device;
  memset(&device, 1, sizeof device);
  OK(GetDeviceProperties(&device, 0));
  size_t free_bytes, total_bytes;
  OK(MemGetInfo(&free_bytes, &total_bytes));
  CHECK(strcmp(device.name, "emulated GPU") == 0 && device.totalGlobalMem == total_bytes);
  CHECK(guarded.after == 123 &&
        EITHER(device.reserved[55], device.pageableMemoryAccessUsesHostPageTables) == 0);
#define AGREES(member, cuda_name, hip_name)                                                        \
  OK(DeviceGetAttribute(&count, EITHER(cudaDevAttr##cuda_name, hipDeviceAttribute##hip_name), 0)); \
  CHECK(count > 0 && count == device.member)
  AGREES(warpSize, WarpSize, WarpSize);
  AGREES(maxThreadsPerBlock, MaxThreadsPerBlock, MaxThreadsPerBlock);
  AGREES(maxThreadsDim[2], MaxBlockDimZ, MaxBlockDimZ);
  AGREES(maxGridSize[1], MaxGridDimY, MaxGridDimY);
  AGREES(sharedMemPerBlock, MaxSharedMemoryPerBlock, MaxSharedMemoryPerBlock);
  AGREES(totalConstMem, TotalConstantMemory, TotalConstantMemory);
  AGREES(major, ComputeCapabilityMajor, ComputeCapabilityMajor);
  AGREES(multiProcessorCount, MultiProcessorCount, MultiprocessorCount);
  AGREES(l2CacheSize, L2CacheSize, L2CacheSize);
  AGREES(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  AGREES(memPitch, MaxPitch, MaxPitch);
  AGREES(managedMemory, ManagedMemory, ManagedMemory);
  AGREES(cooperativeLaunch, CooperativeLaunch, CooperativeLaunch);
#ifdef __HIP__
  CHECK(strcmp(device.gcnArchName, "emu") == 0 && device.arch.has3dGrid &&
        !device.arch.hasSurfaceFuncs);
#else
  AGREES(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, );
  AGREES(hostRegisterSupported, HostRegisterSupported, );
#endif

  GPU(FuncAttributes) kernel;
  OK(FuncGetAttributes(&kernel, (const void*)Bounded));
  CHECK(kernel.maxThreadsPerBlock == 64 && kernel.sharedSizeBytes == 1000 &&
        kernel.ptxVersion == 80);
  int blocks = 0, threads = 0;
  OK(OccupancyMaxPotentialBlockSize(&blocks, &threads, Bounded, 0, 0));
  CHECK(blocks > 0 && threads == 64);
}

__global__ void Print(const char* text) {
  if (threadIdx.x > 0) return;
  printf("block %d: %c|%5.2f|%-4s|%lld|%#x|%*d|%hhd|%zu|100%%\n", (int)blockIdx.x, 'a', 1.5F, text,
         -(1LL << 40), 255, 3, 7, 257, sizeof(int));
}
__global__ void Assert(int limit) {
  __syncthreads();
  assert(threadIdx.x < limit);
}
__device__ __noinline__ int Recurse(volatile int* outer) {
  volatile int inner[64] = {*outer};
  return inner[0] == 0 ? Recurse(inner) + inner[1] : 0;
}
__global__ void Overflow(int* item) { *item = Recurse(item); }
__global__ void Trap() { __builtin_trap(); }
__global__ void Deadlock() {
#ifndef __HIP__
  if (threadIdx.x == 0) __syncwarp();
  __syncthreads();
#else
  __builtin_trap();
#endif
}

// The launch succeeds. Every call that uses the device then fails, until it is reset.
int RunKernel(const char* name) {
  char* text;
  OK(MallocManaged(&text, 4));
  strcpy(text, strcmp(name, "print") == 0 ? "ab" : "");
  if (strcmp(name, "print") == 0) Print<<<3, 2>>>(text);
  if (strcmp(name, "assert") == 0) Assert<<<1, 64>>>(63);
  if (strcmp(name, "null") == 0) Add<<<100, 64>>>(nullptr, 1);
  if (strcmp(name, "overflow") == 0) Overflow<<<1, 1>>>(reinterpret_cast<int*>(text));
  if (strcmp(name, "trap") == 0) Trap<<<1, 1>>>();
  if (strcmp(name, "deadlock") == 0) Deadlock<<<1, 32>>>();
  OK(GetLastError());
  const GPU(Error_t) error = GPU(DeviceSynchronize)();
  printf("result: %s\n", GPU(GetErrorName)(error));
  CHECK_EQ(GPU(GetLastError)(), error);
  CHECK_EQ(GPU(Free)(text), error);
  OK(DeviceReset());
  (void)GPU(GetLastError)();
  Assert<<<2, 64>>>(64);
  FINISH();
  return failures != 0;
}

int main(int count, char** arguments) {
  if (count > 1) return RunKernel(arguments[1]);
  TestMemory();
  TestPitchedMemory();
  TestVariables();
  TestStreams();
  TestLaunchErrors();
  TestQueries();
  return failures != 0;
}
