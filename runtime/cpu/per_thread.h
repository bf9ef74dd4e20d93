// An object of each thread's own, made on first use and destroyed when the thread ends. Unlike a
// `thread_local` one, it is still there for kernels that run while the program exits.

#ifndef HETC_RUNTIME_CPU_PER_THREAD_H_
#define HETC_RUNTIME_CPU_PER_THREAD_H_

#include <pthread.h>

namespace hetc::runtime {

template <typename T>
class PerThread {
 public:
  // Null before the thread's first Get.
  static T* Find() { return own_; }

  static T& Get() {
    if (own_ == nullptr) [[unlikely]] {
      static const pthread_key_t key = NewKey();
      own_ = new T();
      pthread_setspecific(key, own_);
    }
    return *own_;
  }

 private:
  static pthread_key_t NewKey() {
    pthread_key_t key = 0;
    pthread_key_create(&key, [](void* object) {
      own_ = nullptr;
      delete static_cast<T*>(object);
    });
    return key;
  }

  static inline constinit thread_local T* own_ = nullptr;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_PER_THREAD_H_
