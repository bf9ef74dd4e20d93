// The devices of this process, which of them a program takes, and each host thread's current device
// and default queue. A `type` here may also be current, default or not_host.

#ifndef HETC_RUNTIME_DEVICE_CHOICE_H_
#define HETC_RUNTIME_DEVICE_CHOICE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/abi.h"
#include "runtime/context.h"

namespace hetc::runtime {

// The one kind of device that `type` stands for; zero if there is none.
int32_t ResolveType(const HetcSite* site, int64_t type);
// The devices of a type that the program has code for.
std::span<Context* const> DevicesOf(const HetcSite* site, int64_t type);
// Fails if it is missing. A negative number means the calling thread's for that type.
Context& RequireDevice(const HetcSite* site, int64_t type, int64_t number);
// Every device that has been looked at.
std::vector<Context*> KnownDevices();

// Whether ACC_DEVICE_TYPE names a type.
bool TypeIsAskedFor(const HetcSite* site);
// Whether the program has code for some real GPU. It opens no driver.
bool HasGpuCode();

Context& HostDevice();
// The calling thread's current device, or null if it has not needed one yet.
Context* ChosenDevice();
Context& CurrentDevice(const HetcSite* site);
// The number that the calling thread uses for a type that has devices.
int CurrentNumber(const HetcSite* site, int64_t type);
void SetDeviceType(const HetcSite* site, int64_t type);
// A negative number means the default one; type zero sets the number of every type.
void SetDeviceNumber(const HetcSite* site, int64_t type, int64_t number);

// A queue's number, or kHetcAsyncSync. Fails if `async` is no async-argument.
int64_t ResolveAsync(const HetcSite* site, int64_t async);
void SetDefaultAsync(const HetcSite* site, int64_t async);
// Starts the device.
HetcQueue& QueueOf(const HetcSite* site, Context& context, int64_t async);

// Finishes the work of every queue, unless the caller is part of that work.
void DrainDevices();
// Whether `exit` has come to the runtime's handler.
bool Exiting();

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DEVICE_CHOICE_H_
