// How `hetc --list-devices` asks the runtime what devices this machine has.

#ifndef HETC_RUNTIME_DEVICE_LIST_H_
#define HETC_RUNTIME_DEVICE_LIST_H_

struct HetcListedDevice {
  const char* type;  // As ACC_DEVICE_TYPE takes it.
  int number;        // Negative if the type has no device.
  const char* arch;  // Empty if every program has code for it.
  const char* text;  // What it is, or why there is none.
};

// Looks for the devices of every back end, and starts none.
extern "C" [[gnu::visibility("default")]] void hetc_list_devices(
    void (*visit)(const HetcListedDevice& device, void* argument), void* argument);

#endif  // HETC_RUNTIME_DEVICE_LIST_H_
