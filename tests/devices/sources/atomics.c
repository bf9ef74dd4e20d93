void AddFloats(float* bins, const float* values, int count) {
#pragma acc parallel loop present(bins, values)
  for (int i = 0; i < count; ++i) {
#pragma acc atomic
    bins[i % 7] += values[i];
  }
}

void AddDoubles(double* bins, int count) {
#pragma acc parallel loop present(bins)
  for (int i = 0; i < count; ++i) {
#pragma acc atomic
    bins[i % 7] += i;
  }
}
