// What plain loops call for an array that they access under a condition on data. Not all of the
// elements that they might touch need exist, or be theirs. It extends runtime/abi.h.

#ifndef HETC_RUNTIME_LOOPS_GUARDED_ABI_H_
#define HETC_RUNTIME_LOOPS_GUARDED_ABI_H_

#include <cstdint>

#include "runtime/abi.h"

extern "C" {
#pragma GCC visibility push(default)

// As hetc_array_begin with an upload, which leaves out the pages that cannot be read. Unless
// `original` is null, that host memory gets a copy of what was uploaded.
void* hetc_array_begin_guarded(const HetcSite* site, HetcQueue* queue, const char* name, void* host,
                               int64_t bytes, void* original);

// As hetc_array_download, for only those elements that differ from `original`.
void hetc_array_download_changes(const HetcSite* site, HetcQueue* queue, const char* name,
                                 void* host, const void* device, int64_t bytes,
                                 const void* original, int64_t element_bytes);

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_LOOPS_GUARDED_ABI_H_
