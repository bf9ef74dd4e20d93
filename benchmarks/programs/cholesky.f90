! The Cholesky factor of a positive definite matrix, column by column with a trailing update.
program cholesky
  use timing
  implicit none
  real(8), allocatable :: a(:, :), l(:, :), d(:)
  integer :: n, i

  call parse_run(n)
  allocate(a(n, n), d(n))
  allocate(l(n, n), source=0d0)
  call fill_uniform(a, n*n, -1d0, 1d0)
  do i = 1, n
    a(i, i) = 3*sqrt(1d0*n)
  end do
  !$acc data copyin(a) copy(l) copyout(d)
  do while (next_step())
    call factor(n, a, l, d)
  end do
  !$acc end data
  call report(checksum_of(l, n*n) + checksum_of(d, n), 1d0*n*n*n/3, 8d0*n*n)

contains

  ! The factor's diagonal goes to d, and the rest of it below the diagonal of l.
  subroutine factor(n, a, l, d)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n)
    real(8), intent(inout) :: l(n, n), d(n)
    integer :: i, j, k
    !$acc parallel loop gang present(a, l)
    !$omp parallel do schedule(static, 8)
    do j = 1, n
      !$acc loop vector
      !$omp simd
      do i = j, n
        l(i, j) = a(i, j)
      end do
    end do
    do k = 1, n
      !$acc serial present(l, d)
      d(k) = sqrt(l(k, k))
      !$acc end serial
      !$acc parallel loop present(l, d)
      !$omp simd
      do i = k + 1, n
        l(i, k) = l(i, k)/d(k)
      end do
      !$acc parallel loop gang present(l)
      !$omp parallel do schedule(static, 8)
      do j = k + 1, n
        !$acc loop vector
        !$omp simd
        do i = j, n
          l(i, j) = l(i, j) - l(i, k)*l(j, k)
        end do
      end do
    end do
  end subroutine
end program
