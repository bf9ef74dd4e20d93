! RUN: not hetc -fopenacc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not='{{: (error|warning):}}'

subroutine sizes(a, n, counts)
  integer, parameter :: one = 1
  integer :: counts(2)
  real :: a(n, n)

  ! CHECK: invalid_sizes.f90:[[@LINE+1]]:31: error: A size in an OpenACC clause must be positive
  !$acc parallel num_gangs(2, 0)
  !$acc end parallel

  ! CHECK: invalid_sizes.f90:[[@LINE+2]]:29: error: A size
  ! CHECK: invalid_sizes.f90:[[@LINE+1]]:47: error: A size
  !$acc kernels num_workers(-1) vector_length(one - 1)
  !$acc end kernels

  ! CHECK: invalid_sizes.f90:[[@LINE+1]]:31: error: A size
  !$acc parallel loop tile(*, -1)
  do j = 1, n
    do i = 1, n
      a(i, j) = 0
    end do
  end do

  ! CHECK: invalid_sizes.f90:[[@LINE+3]]:34: error: A size
  ! CHECK: invalid_sizes.f90:[[@LINE+2]]:44: error: A size
  ! CHECK: invalid_sizes.f90:[[@LINE+1]]:54: error: A size
  !$acc kernels loop gang(static:0) worker(0) vector(-one)
  do i = 1, n
    a(i, 1) = 0
  end do

  !$acc parallel loop num_gangs(counts(1)) vector_length(one) gang(static:*) async(0)
  do i = 1, n
    a(i, 1) = 0
  end do
end subroutine
