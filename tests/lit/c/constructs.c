// Directives that parse, but do not suit their variables, their statements or their place.
// RUN: hetc -fopenacc -fsyntax-only -Xclang -verify -ferror-limit=0 %s

struct Opaque;
struct Flags {
  unsigned on : 1;
  int* where;
};

void variables(int n, double x, double* a, double** rows, struct Opaque* opaque, struct Flags flags) {
  double fixed[8];
  _Complex double z;
// expected-error@+1 {{'a[:]' needs a length}}
#pragma acc update self(a[:])
// expected-error@+1 {{'fixed[4:5]' lies outside an array of 8 elements}}
#pragma acc update self(fixed[4:5])
// expected-error@+1 {{'a[0:-1]' has a negative length}}
#pragma acc update self(a[0:-1])
// expected-error@+1 {{'n[0:1]' has a subscript on what is not an array or a pointer}}
#pragma acc update self(n[0:1])
// expected-error@+1 {{'opaque[0:1]' has no known size}}
#pragma acc update self(opaque[0:1])
// expected-error@+1 {{'n + 1' is not a variable}}
#pragma acc update self(n + 1)
// expected-error@+1 {{'flags.on' has no address}}
#pragma acc update self(flags.on)
// expected-error@+1 {{expected an integer, not a value of type 'double'}}
#pragma acc update self(a[0 : x])
// expected-error@+1 {{'n' must be a pointer to be in 'attach'}}
#pragma acc enter data attach(n)
// expected-error@+1 {{the argument of 'num_gangs' must be positive}}
#pragma acc parallel num_gangs(0)
  ;
// expected-error@+1 {{operator does not apply to type 'double'}}
#pragma acc parallel reduction(& : x)
  ;
// expected-error@+1 {{operator does not apply to type '_Complex double'}}
#pragma acc parallel reduction(max : z)
  ;
// expected-error@+1 {{cannot reduce into 'flags'}}
#pragma acc parallel reduction(+ : flags)
  ;
// expected-error@+1 {{must be contiguous to be in 'private'}}
#pragma acc parallel private(rows[0 : n][0 : n])
  ;
// expected-error@+1 {{'x' is in more than one}}
#pragma acc parallel reduction(* : x) reduction(+ : x)
  ;
#pragma acc data default(none) copy(a[0 : n])
#pragma acc parallel
  a[0] = x;  // expected-error {{'x' needs a data clause under 'default(none)'}}
}

int places(int n, int* a) {
#pragma acc parallel
  {
// expected-error@+1 {{'update' cannot be inside a compute construct}}
#pragma acc update self(n)
// expected-error@+1 {{'serial' cannot be inside a compute construct}}
#pragma acc serial
    ;
  }
  if (n)
// expected-error@+1 {{'wait' cannot take the place of a statement}}
#pragma acc wait
    ;
#pragma acc data copy(n)
  if (n) return 1;  // expected-error {{cannot branch out of a 'data' construct}}
  while (n)
#pragma acc parallel
    break;  // expected-error {{cannot branch out of a 'parallel' construct}}
  goto inside;  // expected-error {{cannot branch into a 'kernels' construct}}
#pragma acc kernels
  {
  inside:
    a[0] = 1;
  }
  goto past;  // expected-error {{cannot branch past a 'declare' directive}}
#pragma acc declare copy(a[0 : 1])
past:
  return 0;
}

void loops(int n, int* a) {
#pragma acc parallel loop
  while (n) --n;  // expected-error {{'parallel loop' must be followed by a 'for' loop}}
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (a[i]) break;  // expected-error {{the loop cannot run in parallel: a branch leaves it}}
#pragma acc parallel loop
  for (int i = 1; i < n; i *= 2) a[i] = 0;  // expected-error {{must add a fixed integer}}
#pragma acc parallel loop
  for (int i = 1; i * i < n; i++) a[i] = 0;  // expected-error {{must compare its variable}}
#pragma acc parallel loop
  for (int i = 0; i < n; i--) a[i] = 0;  // expected-error {{does not move towards its bound}}
#pragma acc parallel loop
  for (int i = 0; i < n; i++) i += a[i];  // expected-error {{its body changes its variable}}
#pragma acc parallel loop
  for (;;) a[0] = 0;  // expected-error {{needs a comparison and an increment}}
// expected-error@+1 {{'collapse' needs 2 nested 'for' loops}}
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++) a[i] = 0;
// expected-error@+1 {{expected a constant from 1 to 64}}
#pragma acc parallel loop collapse(n)
  for (int i = 0; i < n; i++) a[i] = 0;
// expected-error@+1 {{expected a constant from 1 to 3}}
#pragma acc parallel loop gang(dim : 4)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) a[j] = 0;  // expected-warning {{bounds depend on the loop around}}
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++) {
    a[i] = 1;  // expected-warning {{other code stands between the loops}}
    for (int j = 0; j < n; j++) a[j] = 0;
  }
#pragma acc parallel loop
#pragma unroll 4  // expected-warning {{the loop hint is ignored}}
  for (int i = 0; i < n; i++)
#pragma acc loop seq
#pragma unroll 4
    for (int j = 0; j < n; j++) a[i] += j;
#pragma acc parallel loop vector
  for (int i = 0; i < n; i++)
// expected-error@+1 {{a 'worker' loop cannot be inside a loop of the same or a lower level}}
#pragma acc loop worker
    for (int j = 0; j < n; j++) a[j] = 0;
}

void atomics(int x, int v, struct Flags flags) {
#pragma acc atomic read
  v = x + 1;  // expected-error {{'atomic read' needs the form 'v = x'}}
#pragma acc atomic write
  x += 1;  // expected-error {{'atomic write' needs the form 'x = expr'}}
#pragma acc atomic
  x = v + 1;  // expected-error {{'atomic update' needs the form}}
#pragma acc atomic capture
  x++;  // expected-error {{'atomic capture' needs the form}}
#pragma acc atomic
  flags.on |= 1;  // expected-error {{must be a scalar, and not a bit-field}}
}

// expected-error@+1 {{'routine' must name a function or be followed by one}}
#pragma acc routine seq
int not_a_function;
// expected-error@+1 {{'not_a_function' is not a function}}
#pragma acc routine(not_a_function) seq

#pragma acc routine vector
void fill(int n, int* a) {
// expected-error@+1 {{a 'gang' loop cannot be inside a 'vector' routine}}
#pragma acc loop gang
  for (int i = 0; i < n; i++) a[i] = 0;
}
// expected-error@+1 {{'fill' is already a 'vector' routine}}
#pragma acc routine(fill) worker

#pragma acc routine seq
void fill_alone(int* a) {
  fill(1, a);  // expected-error {{'vector' routine 'fill' cannot be called from a 'seq' routine}}
}

void fill_rows(int n, int* a) {
#pragma acc parallel loop gang worker
  for (int i = 0; i < n; i++) fill(n, a + i * n);
#pragma acc parallel loop gang vector
  for (int i = 0; i < n; i++) fill(n, a + i * n);  // expected-error {{cannot be called inside a loop}}
}

// expected-error@+1 {{there is no function 'fill' of the same type as 'unbound'}}
#pragma acc routine seq bind(fill)
void unbound(void);

void habits(int n, int* a, int* b, int x) {
  int fixed[8];
// expected-warning@+2 {{'a[n]' names one element in OpenACC}}
// expected-warning@+1 {{'fixed[8]' names one element}}
#pragma acc parallel loop copy(a[n], fixed[8], fixed[7], b[n])
  for (int i = 0; i < n; i++) a[i] = b[n];
// expected-warning@+2 {{'present(a)' names the pointer itself}}
// expected-warning@+1 {{'x' is in more than one 'private', 'firstprivate' or 'reduction' clause}}
#pragma acc parallel present(a, b) private(x) reduction(+ : x)
  ;
}

#define DATA _Pragma("acc data copy(n)")
#define DATA_8 DATA DATA DATA DATA DATA DATA DATA DATA
#define DATA_64 DATA_8 DATA_8 DATA_8 DATA_8 DATA_8 DATA_8 DATA_8 DATA_8
#define TIMES_4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define TIMES_64(...) TIMES_4(TIMES_4(TIMES_4(__VA_ARGS__)))

void limits(int n) {
  DATA_64 DATA_64 n++;
  DATA_64 DATA_64
// expected-error@+1 {{OpenACC constructs may be nested at most 128 deep}}
#pragma acc serial
  n++;
#pragma acc update self(TIMES_64(TIMES_4(TIMES_4(n, n))))
// expected-error@+1 {{a directive may have at most 2048 clauses and list items}}
#pragma acc update self(TIMES_64(TIMES_4(TIMES_4(n, n)))) async
// expected-error@+1 {{'tile' has too many arguments}}
#pragma acc loop tile(TIMES_64(2), 2)
}
