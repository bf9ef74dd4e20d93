! Products of a vector and a band matrix that is stored by diagonals.
program banded
  use timing
  implicit none
  real(8), allocatable :: diagonals(:, :), x(:), y(:)
  integer :: n, half

  call parse_run(n)
  half = merge(4, 6, n < 100000)
  allocate(diagonals(n, -half:half), x(1 - half:n + half), y(n))
  call fill_uniform(diagonals, size(diagonals), -1d0, 1d0)
  call fill_uniform(x, size(x), -1d0, 1d0)
  !$acc data copyin(diagonals, x) copyout(y)
  do while (next_step())
    call multiply(n, half, diagonals, x, y)
  end do
  !$acc end data
  call report(checksum_of(y, n), 2d0*size(diagonals), 8d0*size(diagonals) + 16d0*n)

contains

  subroutine multiply(n, half, diagonals, x, y)
    integer, intent(in) :: n, half
    real(8), intent(in) :: diagonals(n, -half:half), x(1 - half:n + half)
    real(8), intent(out) :: y(n)
    real(8) :: total
    integer :: i, d
    !$acc parallel loop private(total) present(diagonals, x, y)
    !$omp parallel do simd private(total)
    do i = 1, n
      total = 0
      do d = -half, half
        total = total + diagonals(i, d)*x(i + d)
      end do
      y(i) = total
    end do
  end subroutine
end program
