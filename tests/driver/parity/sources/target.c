int main(void) {
  int value = 1;
#pragma omp target map(tofrom : value)
  value = 0;
  return value;
}
