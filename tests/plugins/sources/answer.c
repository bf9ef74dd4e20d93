#include <stdio.h>

int answer(void) { return 1; }

int main(void) { printf("answer %d\n", answer()); }
