// Registers a back end for each three arguments: its version, name and number.

#include <stdlib.h>

struct BackEnd {
  int version;
  const char* name;
  int device_type;
  void (*find_devices)(void);
};

void hetc_register_back_end(const struct BackEnd* back_end);

int main(int argc, char** argv) {
  for (int i = 1; i + 2 < argc; i += 3) {
    hetc_register_back_end(&(struct BackEnd){atoi(argv[i]), argv[i + 1], atoi(argv[i + 2]), abort});
  }
}
