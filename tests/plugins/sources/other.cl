inline int next(int x) { return x + 100; }

int twice(int x) { return 2 * (next(x) - 100); }
