! A loop that never runs reads a size first, and the statement after it has the same row's offset.
subroutine mark(n, m, a)
  implicit none
  integer :: n, m, i, j, k
  real(8) :: a(n*(2*m + 1))
  do i = 0, n - 1, 3
    do j = m - 1, i, -1
      do k = j, j + 1, -3
        a(i*(2*m + 1) + (m - j) + 1) = 2
      end do
      a(i*(2*m + 1) + 2*j + 1) = 1
    end do
  end do
end subroutine

program load_in_empty_loop
  implicit none
  integer, volatile :: rows = 7, columns = 20000
  integer :: n, m
  real(8), allocatable :: a(:, :), expected(:, :)
  n = rows
  m = columns
  allocate(a(0:2*m, 0:n - 1), expected(0:2*m, 0:n - 1), source=0d0)
  call mark(n, m, a)
  expected(0:2*m - 2:2, 0) = 1
  expected(6:2*m - 2:2, 3) = 1
  expected(12:2*m - 2:2, 6) = 1
  if (any(a /= expected)) error stop 'other elements are marked'
end program
