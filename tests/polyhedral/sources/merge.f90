subroutine keep_small(n, a, b, x, y)
  integer :: n, i
  real(8) :: a(n), b(n)
  real(4) :: x(n), y(n)
  do i = 1, n
    a(i) = 2*merge(a(i), b(i), b(i) < 0.25)
    x(i) = 2*merge(x(i), y(i), y(i) < 0.25)
  end do
end subroutine
