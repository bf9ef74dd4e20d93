// Asynchronous queues: the async and wait clauses, the wait directive and their routines (2.16).

#include "check.h"

// Adds one to each element, slowly enough for a missing wait to show.
static void slow_increment(int* a, int n, int queue) {
#pragma acc parallel loop present(a[0 : n]) async(queue)
  for (int i = 0; i < n; i++) {
    volatile int steps = 0;
    while (steps < 2000) steps = steps + 1;
    a[i] += steps / 2000;
  }
}

static void one_queue_keeps_order(int n) {
  int *a = ramp(n), sum = 0;
#pragma acc enter data copyin(a[0 : n]) async(1)
  slow_increment(a, n, 1);
  for (int factor = 2; factor <= 3; factor++) {
#pragma acc kernels loop independent present(a[0 : n]) async(1)
    for (int i = 0; i < n; i++) a[i] *= 2;
#pragma acc parallel loop present(a[0 : n]) async(1)
    for (int i = 0; i < n; i++) a[i] += factor;
  }
#pragma acc serial present(a[0 : n]) async(1)
  a[0] = 11;
#pragma acc parallel loop present(a[0 : n]) reduction(+ : sum) async(1)
  for (int i = 0; i < n; i++) sum += a[i];
#pragma acc exit data copyout(a[0 : n]) async(1)
#pragma acc wait(1)
  CHECK_EACH("2.16.1 one queue keeps order", n, a[i], 4 * i + 11);
  CHECK("2.16.1 an asynchronous reduction", sum, 2 * n * (n - 1) + 11 * n);
}

static void firstprivate_is_taken_at_once(int n) {
  int *a = filled(n, 0), terms[2] = {0, 0};
#pragma acc data copy(a[0 : n])
  {
    slow_increment(a, n, 1);
    for (terms[1] = 1; terms[1] <= 3; terms[1]++) {
#pragma acc parallel loop firstprivate(terms) async(1)
      for (int i = 0; i < n; i++) a[i] += terms[1];
    }
#pragma acc wait
  }
  CHECK_EACH("2.5.14 firstprivate with async", n, a[i], 7);
}

enum { kWaysToJoin = 8 };

// Makes queue 3 follow queues 1 and 2.
static void join(int way, int* flag) {
  const int device = acc_get_device_num(acc_get_device_type());
  if (way == 0) {
#pragma acc wait(1, 2) async(3)
  } else if (way == 1) {
#pragma acc wait async(3)
  } else if (way == 2) {
#pragma acc wait(devnum:device:queues : 1, 2) async(3) if (way)
  } else if (way == 3) {
#pragma acc update device(flag[0 : 1]) wait(1, 2) async(3)
  } else if (way == 4) {
#pragma acc enter data copyin(flag[0 : 1]) wait(1) async(3)
#pragma acc exit data delete(flag[0 : 1]) wait(queues : 2) async(3)
  } else if (way == 5) {
    acc_wait_async(1, 3);
    acc_wait_device_async(2, 3, device);
  } else if (way == 6) {
    acc_wait_all_async(3);
  } else {
    acc_wait_all_device_async(3, device);
  }
}

static void queues_wait_for_queues(int n) {
  int* flag = filled(1, 0);
  for (int way = 0; way <= kWaysToJoin; way++) {
    int *a = ramp(n), *b = ramp(n), *c = filled(n, 0);
#pragma acc data copyin(a[0 : n], b[0 : n], flag[0 : 1]) copyout(c[0 : n])
    {
      slow_increment(a, n, 1);
      slow_increment(b, n, 2);
      if (way < kWaysToJoin) {
        join(way, flag);
#pragma acc parallel loop async(3)
        for (int i = n - 1; i >= 0; i--) c[i] = a[i] + b[i];
      } else {
#pragma acc parallel loop wait(1) wait(2) async(3)
        for (int i = n - 1; i >= 0; i--) c[i] = a[i] + b[i];
      }
#pragma acc wait(3)
    }
    char label[64];
    snprintf(label, sizeof label, "2.16.2, 2.16.3, 3.2.11 way %d to join queues", way);
    CHECK_EACH(label, n, c[i], 2 * i + 2);
  }
}

static void host_waits(int n) {
  const int device = acc_get_device_num(acc_get_device_type());
  int *a = filled(n, 0), queues[3] = {acc_async_sync, 4, acc_async_sync};
#pragma acc data copyin(a[0 : n])
  for (int way = 0; way < 11; way++) {
    slow_increment(a, n, 4);
#pragma acc update self(a[0 : n]) async(4)
    if (way == 0) acc_wait(4);
    if (way == 1) acc_wait_all();
    if (way == 2) acc_wait_device(4, device);
    if (way == 3) acc_wait_all_device(device);
    while (way == 4 && !acc_async_test(4)) continue;
    while (way == 5 && !acc_async_test_all()) continue;
    while (way == 6 && !acc_async_test_device(4, device)) continue;
    while (way == 7 && !acc_async_test_all_device(device)) continue;
    if (way == 8) CHECK("3.2.12 acc_wait_any", acc_wait_any(3, queues), 1);
    if (way == 9) CHECK("3.2.12 acc_wait_any_device", acc_wait_any_device(3, queues, device), 1);
#pragma acc wait(4) if (way == 10)
    CHECK_EACH("3.2.9, 3.2.10 the host waits", n, a[n - 1 - i], way + 1);
    CHECK("3.2.9 a finished queue", acc_async_test(4) != 0, 1);
  }
  queues[1] = acc_async_sync;
  CHECK("3.2.12 no queue to wait for", acc_wait_any(3, queues), -1);
  CHECK("3.2.9 a queue never used", acc_async_test(977) != 0, 1);
}

static void default_queue(int n) {
  const int initial = acc_get_default_async();
  int* a = filled(n, 0);
  acc_set_default_async(6);
  CHECK("3.2.13, 3.2.14 the default queue", acc_get_default_async(), 6);
#pragma acc data copy(a[0 : n]) async
  {
    slow_increment(a, n, acc_async_noval);
#pragma acc parallel loop async
    for (int i = 0; i < n; i++) a[i] *= 2;
  }
  acc_wait(6);
  CHECK_EACH("2.16.1 async with no argument", n, a[i], 2);
#pragma acc set default_async(7)
  CHECK("2.14.3 set default_async", acc_get_default_async(), 7);
  acc_set_default_async(acc_async_default);
  CHECK("3.2.14 acc_async_default", acc_get_default_async(), initial);

#pragma acc enter data copyin(a[0 : n])
  slow_increment(a, n, acc_async_sync);
  slow_increment(a, n, 1000003);
#pragma acc data present(a[0 : n]) wait(1000003)
#pragma acc kernels loop independent device_type(*) async(2)
  for (int i = 0; i < n; i++) a[i] *= 2;
#pragma acc exit data copyout(a[0 : n]) wait
  CHECK_EACH("2.16.1 acc_async_sync, a large queue number, wait on data", n, a[i], 8);
}

static void pipeline(int chunks, int n) {
  int* a = ramp(chunks * n);
  for (int c = 0; c < chunks; c++) {
#pragma acc parallel loop copy(a[c * n : n]) async(c % 3)
    for (int i = c * n; i < (c + 1) * n; i++) a[i] += c;
  }
#pragma acc wait
  CHECK_EACH("2.16 chunks on three queues", chunks * n, a[i], i + i / n);
}

// As a halo exchange does, when it posts the next receive.
static void source_of_an_upload_is_reused(int n) {
  int *a = filled(n, 0), *halo = filled(1, 5);
#pragma acc data copy(a[0 : n]) create(halo[0 : 1])
  {
#pragma acc update device(halo[0 : 1]) async(1)
    slow_increment(a, n, 1);
#pragma acc parallel loop async(1)
    for (int i = 0; i < n; i++) a[i] += halo[0];
    halo[0] = -1;
#pragma acc wait(1)
  }
  CHECK_EACH("the host changes what it has just uploaded", n, a[i], 6);
}

int main(void) {
  const int n = opaque(211);
  one_queue_keeps_order(n);
  firstprivate_is_taken_at_once(n);
  queues_wait_for_queues(n);
  host_waits(n);
  default_queue(n);
  pipeline(opaque(10), n);
  source_of_an_upload_is_reused(n);
  return failures != 0;
}
