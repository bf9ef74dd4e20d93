// Directives that do not parse, or whose clauses do not go together.
// RUN: hetc -fopenacc -fsyntax-only -Xclang -verify -ferror-limit=0 %s

int global;

// expected-error@+1 {{'update' must be inside a function}}
#pragma acc update device(global)
// expected-error@+1 {{'copy' is not allowed on a 'declare' directive outside a function}}
#pragma acc declare copy(global)

struct Pair {
  int first[4];
};

void directives(int n, double* a, struct Pair* pairs) {
// expected-error@+1 {{expected an OpenACC directive}}
#pragma acc
// expected-error@+1 {{unknown OpenACC directive 'paralel'}}
#pragma acc paralel
// expected-error@+1 {{unknown OpenACC directive 'enter'}}
#pragma acc enter copyin(n)
// expected-error@+1 {{unknown OpenACC clause 'cpy'}}
#pragma acc parallel cpy(n)
// expected-error@+1 {{'gang' is not allowed on 'parallel'}}
#pragma acc parallel gang
// expected-error@+1 {{'num_gangs' is not allowed on 'serial loop'}}
#pragma acc serial loop num_gangs(2)
// expected-error@+1 {{'reduction' is not allowed on 'kernels'}}
#pragma acc kernels reduction(+ : n)
// expected-error@+1 {{unbalanced '(' in directive}}
#pragma acc data copy(a[0 : n]
// expected-error@+1 {{'copy' needs an argument in parentheses}}
#pragma acc data copy
// expected-error@+1 {{'copy' needs an argument}}
#pragma acc data copy()
// expected-warning@+1 {{no variable follows this comma}}
#pragma acc data copy(n, )
// expected-error@+1 {{'copy' does not take 'zero:'}}
#pragma acc data copy(zero : n)
// expected-error@+1 {{'copy' takes subscripts of the form [index] or [first:count]}}
#pragma acc data copy(a[0 : n : 2])
// expected-error@+1 {{'copy' cannot name a member of a subarray}}
#pragma acc data copy(pairs[0 : n].first)
// expected-error@+1 {{'seq' takes no argument}}
#pragma acc loop seq(1)
// expected-error@+1 {{'reduction' needs one of}}
#pragma acc parallel reduction(/ : n)
// expected-error@+1 {{'default' takes 'none' or 'present'}}
#pragma acc parallel default(shared)
// expected-error@+1 {{'num_gangs' has too many arguments}}
#pragma acc parallel num_gangs(1, 2, 3, 4)
// expected-error@+1 {{'gang' has two arguments of one kind}}
#pragma acc loop gang(2, num : 3)
// expected-error@+1 {{'vector' needs an expression}}
#pragma acc loop vector(*)
// expected-error@+1 {{'wait' needs 'devnum: number:' to be followed by queues}}
#pragma acc wait(devnum : 0)
// expected-error@+1 {{'wait' appears more than once}}
#pragma acc parallel wait wait(1)
// expected-error@+1 {{'if' appears more than once}}
#pragma acc parallel if (n) if (n)
// expected-error@+1 {{'seq' cannot be combined with 'gang'}}
#pragma acc parallel loop gang seq
// expected-error@+1 {{'auto' cannot be combined with 'independent'}}
#pragma acc loop independent auto
// expected-error@+1 {{'write' cannot be combined with 'read'}}
#pragma acc atomic read write
// expected-error@+1 {{'vector' cannot be combined with 'gang'}}
#pragma acc routine gang vector
// expected-error@+1 {{'copy' cannot follow 'device_type'}}
#pragma acc parallel device_type(nvidia) copy(n)
// expected-error@+1 {{unknown device type 'abacus'}}
#pragma acc init device_type(abacus)
// expected-error@+1 {{'device_type' takes one device type on 'set'}}
#pragma acc set device_type(host, emu)
// expected-error@+1 {{'device_type' appears more than once}}
#pragma acc init device_type(host) device_type(emu)
// expected-error@+1 {{'enter data' needs a 'copyin', 'create' or 'attach' clause}}
#pragma acc enter data async
// expected-error@+1 {{'update' needs a 'self', 'host' or 'device' clause}}
#pragma acc update if (n)
// expected-error@+1 {{'set' needs a 'default_async', 'device_num' or 'device_type' clause}}
#pragma acc set if (n)
// expected-error@+1 {{use of undeclared identifier 'missing'}}
#pragma acc update self(a[0 : missing])
// expected-warning@+1 {{unknown device type 'abacus'; its clauses are unused}}
#pragma acc parallel device_type(abacus) num_gangs(2)
  ;
}
