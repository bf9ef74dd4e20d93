// What a test that links the mock driver may ask of it. See README.md.

#ifndef HETC_TESTS_MOCK_CUDA_MOCK_CUDA_H_
#define HETC_TESTS_MOCK_CUDA_MOCK_CUDA_H_

#include <cstdint>

extern "C" {

// How often the entry point `name` has been called. "waits" counts the calls that held the host up
// for queued work, and "pageable bytes" what was copied to or from memory that is not pinned.
int64_t mock_cuda_count(const char* name);

// From now on the entry point `name` returns `result`; if that is zero, it works again.
void mock_cuda_fail(const char* name, int result);

}  // extern "C"

#endif  // HETC_TESTS_MOCK_CUDA_MOCK_CUDA_H_
