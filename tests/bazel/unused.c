#pragma acc routine seq
void defined_nowhere(void);

void unused(void) {
#pragma acc serial
  defined_nowhere();
}
