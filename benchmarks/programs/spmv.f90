! Products of a vector and a banded matrix in compressed rows of 20 to 44 entries.
program spmv
  use timing
  implicit none
  integer, allocatable :: start(:), column(:)
  real(8), allocatable :: values(:), x(:), y(:)
  integer :: n, entries, i, k

  call parse_run(n)
  allocate(start(n + 1), x(n), y(n))
  start(1) = 1
  do i = 1, n
    start(i + 1) = start(i) + 20 + mod(i - 1, 25)
  end do
  entries = start(n + 1) - 1
  allocate(column(entries), values(entries))
  do i = 1, n
    x(i) = mod(i - 1, 13)
    do k = start(i), start(i + 1) - 1
      column(k) = 1 + mod(i - 1 + 7*(k - start(i)), n)
      values(k) = 1d0/(1 + mod(k - 1, 9))
    end do
  end do

  !$acc data copyin(start, column, values, x) copyout(y)
  do while (next_step())
    call multiply(start, column, values, x, y)
  end do
  !$acc end data
  call report(sum(y), 2d0*entries, 12d0*entries + 20d0*n)

contains

  subroutine multiply(start, column, values, x, y)
    integer, intent(in) :: start(:), column(:)
    real(8), intent(in) :: values(:), x(:)
    real(8), intent(out) :: y(:)
    real(8) :: total
    integer :: i, k
    !$acc parallel loop gang worker private(total) default(present)
    !$omp parallel do private(total)
    do i = 1, size(y)
      total = 0
      !$acc loop vector reduction(+:total)
      do k = start(i), start(i + 1) - 1
        total = total + values(k)*x(column(k))
      end do
      y(i) = total
    end do
  end subroutine
end program
