! Constructs that Flang alone accepts or crashes on.
! RUN: not hetc -fopenacc -c %s -o %t.o 2>&1 | FileCheck %s

subroutine loops(a, n)
  integer, parameter :: three = 3
  real :: a(n, n)

  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} warning: {{.*}} so this is taken as COLLAPSE(1)
  !$acc parallel loop collapse(2)
  do j = 1, n
    x = j
    do i = 1, n
      a(i, j) = x
    end do
  end do

  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: This COLLAPSE clause needs 3 nested DO loops
  !$acc parallel loop collapse(force:three)
  do j = 1, n
    do i = 1, n
      a(i, j) = 0
    end do
  end do

  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A DO WHILE loop has no iteration count
  !$acc parallel loop
  do while (a(1, 1) > 0)
    a(1, 1) = a(1, 1) - 1
  end do

  ! CHECK: invalid_constructs.f90:[[@LINE+3]]:{{.*}} error: A branch may not leave a GANG loop
  !$acc parallel loop gang
  do i = 1, n
    if (a(i, 1) < 0) exit
  end do

  ! CHECK: invalid_constructs.f90:[[@LINE+2]]:{{.*}} error: The variable of an OpenACC loop must be an integer
  !$acc kernels loop
  do x = 1, n
  end do
end subroutine

subroutine regions(a)
  type pair
    real :: x
  end type
  type(pair) :: p
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A DECLARE directive may not name a component
  !$acc declare create(p%x)

  ! CHECK: invalid_constructs.f90:[[@LINE+2]]:{{.*}} error: This directive may not appear in a compute construct
  !$acc parallel
  !$acc update self(a)
  !$acc end parallel

  ! CHECK: invalid_constructs.f90:[[@LINE+2]]:{{.*}} error: A branch may not leave an OpenACC construct
  !$acc data copy(a)
  if (a > 0) goto 10
  !$acc end data
10 continue
end subroutine

subroutine branches(a)
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A branch may not enter an OpenACC construct
  if (a > 0) goto 10
  !$acc data copy(a)
10 continue
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A branch may not leave an OpenACC construct
  read(*, *, err=20) a
  !$acc end data
20 continue
end subroutine

subroutine entries(z)
  type row
    sequence
    real :: y(3)
  end type
  type(row) :: z(4)
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A DECLARE directive is not supported in a procedure with an ENTRY
  !$acc declare copy(z)
  entry other(z)
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: In a clause, a component of an array section may not have subscripts
  !$acc update self(z(1:2)%y(1))
end subroutine

subroutine misplaced_clauses(a, s)
  real :: a(4)
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: This clause is not allowed
  !$acc declare nohost
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: This clause is not allowed
  !$acc wait copy(a)
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: This clause is not allowed
  !$acc atomic update private(s)
  s = s + 1
end subroutine

subroutine binds
  type pair
    real :: x
  end type
  external other_name
  ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A BIND clause must name one procedure
  !$acc routine(other_name) seq bind(pair)
end subroutine

subroutine cached(a)
  type pair
    real :: x(2)
  end type
  type(pair) :: p
  real :: a(4)
  !$acc parallel loop
  do i = 1, 4
    ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A CACHE directive may name only variables
    !$acc cache(a(1:2), cached)
    ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A CACHE directive may name only variables
    !$acc cache(pair)
    ! CHECK: invalid_constructs.f90:[[@LINE+1]]:{{.*}} error: A CACHE directive may name only variables
    !$acc cache(p%y)
    a(i) = p%x(1)
  end do
end subroutine
