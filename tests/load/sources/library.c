// A library with data of its own on the device, which leaves work and a mapping to its caller.
enum { kCount = 1000 };

static int addend[1] = {ADDEND};
#pragma acc declare copyin(addend)
static int calls[1];

void Add(int* values) {
#pragma acc enter data copyin(values[0 : kCount], calls)
#pragma acc serial present(calls) async(1)
  ++calls[0];
  for (int round = 0; round < 100; ++round) {
#pragma acc parallel loop present(values[0 : kCount], addend, calls) async(1)
    for (int i = 0; i < kCount; ++i) values[i] += addend[0] * calls[0];
  }
}
