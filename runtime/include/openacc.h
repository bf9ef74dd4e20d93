/* The OpenACC 3.3 runtime library for C and C++. */

#ifndef HETC_OPENACC_H_
#define HETC_OPENACC_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 3,
  acc_device_nvidia = 4,
  acc_device_radeon = 5,
  acc_device_multicore = 6,
  acc_device_opencl = 7,
  acc_device_emu = 8
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

/* Devices */
int acc_get_num_devices(acc_device_t dev_type);
void acc_set_device_type(acc_device_t dev_type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int dev_num, acc_device_t dev_type);
int acc_get_device_num(acc_device_t dev_type);
size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property);
const char* acc_get_property_string(int dev_num, acc_device_t dev_type,
                                    acc_device_property_t property);
void acc_init(acc_device_t dev_type);
void acc_init_device(int dev_num, acc_device_t dev_type);
void acc_shutdown(acc_device_t dev_type);
void acc_shutdown_device(int dev_num, acc_device_t dev_type);
/* Takes an acc_device_t, which C++ programs often keep in an int. */
int acc_on_device(int dev_type) __attribute__((__nothrow__));

/* Queues */
int acc_async_test(int wait_arg);
int acc_async_test_device(int wait_arg, int dev_num);
int acc_async_test_all(void);
int acc_async_test_all_device(int dev_num);
void acc_wait(int wait_arg);
void acc_wait_device(int wait_arg, int dev_num);
void acc_wait_async(int wait_arg, int async_arg);
void acc_wait_device_async(int wait_arg, int async_arg, int dev_num);
void acc_wait_all(void);
void acc_wait_all_device(int dev_num);
void acc_wait_all_async(int async_arg);
void acc_wait_all_device_async(int async_arg, int dev_num);
int acc_wait_any(int count, int* wait_arg);
int acc_wait_any_device(int count, int* wait_arg, int dev_num);
int acc_get_default_async(void);
void acc_set_default_async(int async_arg);

/* Data */
void* acc_malloc(size_t bytes);
void acc_free(void* data_dev);
void* acc_copyin(const void* data_arg, size_t bytes);
void acc_copyin_async(const void* data_arg, size_t bytes, int async_arg);
void* acc_create(const void* data_arg, size_t bytes);
void acc_create_async(const void* data_arg, size_t bytes, int async_arg);
void acc_copyout(void* data_arg, size_t bytes);
void acc_copyout_async(void* data_arg, size_t bytes, int async_arg);
void acc_copyout_finalize(void* data_arg, size_t bytes);
void acc_copyout_finalize_async(void* data_arg, size_t bytes, int async_arg);
void acc_delete(const void* data_arg, size_t bytes);
void acc_delete_async(const void* data_arg, size_t bytes, int async_arg);
void acc_delete_finalize(const void* data_arg, size_t bytes);
void acc_delete_finalize_async(const void* data_arg, size_t bytes, int async_arg);
void acc_update_device(const void* data_arg, size_t bytes);
void acc_update_device_async(const void* data_arg, size_t bytes, int async_arg);
void acc_update_self(void* data_arg, size_t bytes);
void acc_update_self_async(void* data_arg, size_t bytes, int async_arg);
void acc_map_data(void* data_arg, void* data_dev, size_t bytes);
void acc_unmap_data(void* data_arg);
void* acc_deviceptr(const void* data_arg);
void* acc_hostptr(const void* data_dev);
int acc_is_present(const void* data_arg, size_t bytes);
void acc_memcpy_to_device(void* data_dev_dest, const void* data_host_src, size_t bytes);
void acc_memcpy_to_device_async(void* data_dev_dest, const void* data_host_src, size_t bytes,
                                int async_arg);
void acc_memcpy_from_device(void* data_host_dest, const void* data_dev_src, size_t bytes);
void acc_memcpy_from_device_async(void* data_host_dest, const void* data_dev_src, size_t bytes,
                                  int async_arg);
void acc_memcpy_device(void* data_dev_dest, const void* data_dev_src, size_t bytes);
void acc_memcpy_device_async(void* data_dev_dest, const void* data_dev_src, size_t bytes,
                             int async_arg);
void acc_memcpy_d2d(void* data_arg_dest, const void* data_arg_src, size_t bytes, int dev_num_dest,
                    int dev_num_src);
void acc_memcpy_d2d_async(void* data_arg_dest, const void* data_arg_src, size_t bytes,
                          int dev_num_dest, int dev_num_src, int async_arg_src);
/* Each takes the address of a pointer of any type. */
void acc_attach(void* ptr_addr);
void acc_attach_async(void* ptr_addr, int async_arg);
void acc_detach(void* ptr_addr);
void acc_detach_async(void* ptr_addr, int async_arg);
void acc_detach_finalize(void* ptr_addr);
void acc_detach_finalize_async(void* ptr_addr, int async_arg);

/* Names from earlier versions */
void acc_async_wait(int wait_arg);
void acc_async_wait_all(void);
void* acc_pcopyin(const void* data_arg, size_t bytes);
void* acc_present_or_copyin(const void* data_arg, size_t bytes);
void* acc_pcreate(const void* data_arg, size_t bytes);
void* acc_present_or_create(const void* data_arg, size_t bytes);

/* The CUstream of a queue; null if the current device is not an NVIDIA GPU. */
void* acc_get_cuda_stream(int async_arg);
/* The hipStream_t of a queue; null if the current device is not an AMD GPU. */
void* acc_get_hip_stream(int async_arg);

#pragma GCC visibility pop
#ifdef __cplusplus
}

/* C++ does not turn an int into an enumeration, as the same program does in C. */
extern "C++" {
inline int acc_get_num_devices(int dev_type) {
  return acc_get_num_devices(static_cast<acc_device_t>(dev_type));
}
inline void acc_set_device_type(int dev_type) {
  acc_set_device_type(static_cast<acc_device_t>(dev_type));
}
inline void acc_set_device_num(int dev_num, int dev_type) {
  acc_set_device_num(dev_num, static_cast<acc_device_t>(dev_type));
}
inline int acc_get_device_num(int dev_type) {
  return acc_get_device_num(static_cast<acc_device_t>(dev_type));
}
inline void acc_init(int dev_type) { acc_init(static_cast<acc_device_t>(dev_type)); }
inline void acc_shutdown(int dev_type) { acc_shutdown(static_cast<acc_device_t>(dev_type)); }
}
#endif

#endif /* HETC_OPENACC_H_ */
