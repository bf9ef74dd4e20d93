! Directives that exceed openacc/directive_limits.h.
! RUN: rm -rf %t && mkdir %t
! RUN: seq -f '!$acc data copy(n) ! %%g' 127 > %t/begin.inc
! RUN: seq -f '!$acc end data ! %%g' 127 > %t/end.inc
! RUN: seq -f '!$acc& self(v%%g) &' 2048 > %t/clauses.inc
! RUN: split-file --leading-lines %s %t/parts
! RUN: cat %t/parts/head %t/clauses.inc %t/parts/tail > %t/long.f90
! RUN: not hetc -fopenacc -c -I %t %t/parts/deep.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=DEEP
! RUN: not hetc -fopenacc -c %t/long.f90 -o %t/out.o 2>&1 | FileCheck %s --check-prefix=LONG

!--- deep.f90
subroutine deep(n)
  include 'begin.inc'
  ! DEEP: deep.f90:[[@LINE+1]]:{{.*}} error: OpenACC constructs may be nested at most 128 deep
  !$acc parallel loop
  do i = 1, n
  end do
  include 'end.inc'
  ! DEEP: deep.f90:[[@LINE+1]]:{{.*}} error: At most 64 loops may be collapsed or tiled
  !$acc parallel loop collapse(65)
  do i = 1, n
  end do
end subroutine

!--- head
subroutine long(n)
  ! LONG: long.f90:{{.*}} error: A directive may have at most 2048 clauses and list items
  !$acc update &
!--- tail
  !$acc& self(n)
end subroutine
