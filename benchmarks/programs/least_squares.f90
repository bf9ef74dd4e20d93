! Gradient descent on |A x - b|: a product with a dense matrix, then one with its transpose.
program least_squares
  use timing
  implicit none
  real(8), allocatable :: a(:, :), b(:), x(:), r(:)
  integer :: m, n

  call parse_run(n)
  m = n + n/4
  allocate(a(m, n), b(m), x(n), r(m))
  call fill_uniform(a, m*n, -1d0, 1d0)
  call fill_uniform(b, m, -1d0, 1d0)
  x = 0
  !$acc data copyin(a, b) copy(x) create(r)
  do while (next_step())
    call descend(a, b, 0.01d0/m, x, r)
  end do
  !$acc end data
  call report(checksum_of(x, n), 4d0*m*n, 16d0*m*n)

contains

  subroutine descend(a, b, rate, x, r)
    real(8), intent(in) :: a(:, :), b(:), rate
    real(8), intent(inout) :: x(:), r(:)
    real(8) :: s
    integer :: i, j
    !$acc parallel loop private(s) default(present)
    !$omp parallel do private(s)
    do i = 1, size(a, 1)
      s = 0
      !$acc loop reduction(+:s)
      !$omp simd reduction(+:s)
      do j = 1, size(a, 2)
        s = s + a(i, j)*x(j)
      end do
      r(i) = s - b(i)
    end do
    !$acc parallel loop private(s) default(present)
    !$omp parallel do private(s)
    do j = 1, size(a, 2)
      s = 0
      !$acc loop reduction(+:s)
      !$omp simd reduction(+:s)
      do i = 1, size(a, 1)
        s = s + a(i, j)*r(i)
      end do
      x(j) = x(j) - rate*s
    end do
  end subroutine
end program
