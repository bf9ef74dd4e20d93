#ifndef DOT_H_
#define DOT_H_

double dot(int n, const double* x, const double* y);

#endif  // DOT_H_
