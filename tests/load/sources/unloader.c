// Loads two libraries and unloads them, several times and in both orders, without ever waiting.
// With a third argument it then makes a mistake about the data that they have mapped.
#include <dlfcn.h>
#include <stdio.h>

enum { kCount = 1000 };
static int values[kCount + 1];

int main(int argc, char** argv) {
  void (*update)(void*, size_t) = NULL;
  for (int round = 0; round < 4; ++round) {
    void* libraries[2];
    for (int i = 0; i < 2; ++i) {
      libraries[i] = dlopen(argv[1 + (i + round) % 2], RTLD_NOW | RTLD_LOCAL);
      if (libraries[i] == NULL) return puts(dlerror());
      update = (void (*)(void*, size_t))dlsym(libraries[i], "acc_update_self");
      ((void (*)(int*))dlsym(libraries[i], "Add"))(values);
    }
    for (int i = 0; i < 2; ++i) dlclose(libraries[(i + round / 2) % 2]);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL) return puts("it is still loaded");
  }
  update(values, argc > 3 ? sizeof values : kCount * sizeof *values);
  printf("last %d\n", values[kCount - 1]);
  return 0;
}
