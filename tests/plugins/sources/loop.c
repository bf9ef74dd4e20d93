int main(void) {
  int a[100];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 100; ++i) a[i] = i;
  return a[99] != 99;
}
