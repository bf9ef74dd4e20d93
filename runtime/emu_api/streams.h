// Streams and events. Neither holds any work: a stream is a valid handle, and an event a time.

#ifndef HETC_RUNTIME_EMU_API_STREAMS_H_
#define HETC_RUNTIME_EMU_API_STREAMS_H_

#include "runtime/emu_api/calls.h"

namespace hetc::runtime::emu_api {

// Whether it is a default stream, or has been created and not destroyed.
bool IsStream(const Stream* stream);
void DestroyStreamsAndEvents();

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_STREAMS_H_
