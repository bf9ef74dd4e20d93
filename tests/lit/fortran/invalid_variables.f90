! Variables that a clause cannot take. Each error leaves no object behind.
! RUN: rm -rf %t && split-file --leading-lines %s %t
! RUN: not hetc -fopenacc -c %t/size.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=SIZE
! RUN: not hetc -fopenacc -c %t/reduction.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=TYPE
! RUN: not hetc -fopenacc -c %t/common.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=COMMON
! RUN: not hetc -fopenacc -c %t/branch.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=BRANCH
! RUN: not hetc -fopenacc -c %t/subscripts.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=SUBSCRIPTS
! RUN: not hetc -fopenacc -c %t/atomic.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=ATOMIC
! RUN: not hetc -fopenacc -c %t/none.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=NONE
! RUN: not hetc -fopenacc -c %t/dimension.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=DIMENSION
! RUN: not test -e %t/out.o

!--- size.f90
subroutine unknown(a, b)
  real :: a(3, *), b(..)
  ! SIZE: size.f90:[[@LINE+1]]:{{.*}} error: the assumed-size array 'a' needs an upper bound
  !$acc enter data copyin(a)
  ! SIZE: size.f90:[[@LINE+1]]:{{.*}} error: the assumed-rank array 'b' cannot be
  !$acc enter data copyin(b)
end subroutine

!--- reduction.f90
subroutine mixed
  type pair
    real :: value
    logical :: seen
  end type
  type(pair) :: total
  ! TYPE: reduction.f90:[[@LINE+1]]:{{.*}} error: this reduction operator does not apply to the type of 'total'
  !$acc parallel loop reduction(+:total)
  do i = 1, 10
    total%value = total%value + 1
  end do
end subroutine

!--- common.f90
subroutine shared
  common /block/ x, y
  ! COMMON: common.f90:[[@LINE+1]]:{{.*}} error: this clause takes variables, components and their sections
  !$acc parallel private(/block/)
  x = y
  !$acc end parallel
end subroutine

!--- branch.f90
subroutine search(a, n)
  real :: a(n), work(n)
  !$acc serial
  ! BRANCH: branch.f90:[[@LINE+1]]:{{.*}} error: 'work' must be a whole variable of constant size
  !$acc loop seq private(work)
  do i = 1, n
    work = a
    if (work(i) < 0) goto 10
  end do
10 continue
  !$acc end serial
end subroutine

!--- subscripts.f90
subroutine scattered(a, picks)
  integer :: a(9), picks(2)
  ! SUBSCRIPTS: subscripts.f90:[[@LINE+1]]:{{.*}} error: vector subscript
  !$acc update self(a(picks))
end subroutine

subroutine two_elements(a, j, k)
  integer :: a(9)
  ! SUBSCRIPTS: subscripts.f90:[[@LINE+1]]:{{.*}} error: two private copies of parts of one array
  !$acc parallel loop reduction(+:a(j)) reduction(max:a(k))
  do i = 1, 9
    a(j) = a(j) + i
    a(k) = max(a(k), i)
  end do
end subroutine

!--- atomic.f90
subroutine text(a, b)
  character(3) :: a, b
  ! ATOMIC: atomic.f90:[[@LINE+1]]:{{.*}} error: an atomic variable must be numeric or logical
  !$acc atomic write
  a = b
end subroutine

!--- none.f90
subroutine unlisted(a, b, c, total)
  integer, parameter :: n = 9
  real :: a(n), b(n)
  !$acc declare copy(c)
  !$acc data copy(a)
  ! NONE-NOT: error
  ! NONE: none.f90:[[@LINE+2]]:{{.*}} error: 'b' needs a clause, because of default(none)
  ! NONE-NOT: needs a clause
  !$acc parallel loop default(none) private(t) reduction(+:total)
  do i = 1, n
    do j = 1, n
      t = a(i)*b(j)
      total = total + c*t
    end do
  end do
  !$acc end data
end subroutine

!--- dimension.f90
subroutine varying(a, n)
  real :: a(n)
  ! DIMENSION: dimension.f90:[[@LINE+1]]:{{.*}} error: 'gang(dim:)' needs a constant from 1 to 3
  !$acc parallel loop gang(dim:n)
  do i = 1, n
    a(i) = 0
  end do
end subroutine
