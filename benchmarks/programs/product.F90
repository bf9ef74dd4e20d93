! A matrix product as three plain loops. Define OUTER, MIDDLE and INNER as i, j and k in any order.
program matrix_product
  use timing
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n

  call parse_run(n)
  allocate(a(n, n), b(n, n))
  allocate(c(n, n), source=0d0)
  call fill_uniform(a, n*n, -1d0, 1d0)
  call fill_uniform(b, n*n, -1d0, 1d0)
  do while (next_step())
    call multiply(n, a, b, c)
  end do
  call report(checksum_of(c, n*n), 2d0*n*n*n, 32d0*n*n)

contains

  subroutine multiply(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, k
    do OUTER = 1, n
      do MIDDLE = 1, n
        do INNER = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine
end program
