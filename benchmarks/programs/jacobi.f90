! Jacobi sweeps over a square grid, each with a max reduction of the change.
program jacobi
  use timing
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: checksum
  integer :: n, i, j

  call parse_run(n)
  allocate(a(n, n))
  do concurrent (j = 1:n, i = 1:n)
    a(i, j) = mod((j - 1)*n + i - 1, 101)
  end do
  b = a

  checksum = 0
  !$acc data copy(a) copyin(b)
  do while (next_step())
    checksum = checksum + sweep(n, a, b)
    checksum = checksum + sweep(n, b, a)
  end do
  !$acc end data
  call report(checksum + sum(a)/n/n, 14d0*n*n, 32d0*n*n)

contains

  function sweep(n, from, to) result(change)
    integer, intent(in) :: n
    real(8), intent(in) :: from(n, n)
    real(8), intent(inout) :: to(n, n)
    real(8) :: change
    integer :: i, j
    change = 0
    !$acc parallel loop gang reduction(max:change) present(from, to)
    !$omp parallel do reduction(max:change)
    do j = 2, n - 1
      !$acc loop vector reduction(max:change)
      !$omp simd reduction(max:change)
      do i = 2, n - 1
        to(i, j) = 0.25d0*(from(i, j - 1) + from(i, j + 1) + from(i - 1, j) + from(i + 1, j))
        change = max(change, abs(to(i, j) - from(i, j)))
      end do
    end do
  end function
end program
