subroutine strided(n, m, p, a, b, c, x, y, z, last)
  integer :: n, m, p, last
  integer, pointer :: a(:, :), b(:, :), z(:, :)
  integer :: c(m + 3, n + 3), x(0:), y(:, :)
  integer :: i, j, k
  integer(8) :: l
  k = 0
  do i = 1, n - 2, 2
    do j = m - 3, i, -7
      a(j + 2, i + 3) = iand(a(j + 2, i + 3) + b(j + 1, n - i), 1023)
      do k = p - j - 1, j + 1, -1
        c(j + 2, i) = iand(ieor(x(k) + y(k + 3, i + 3), i), 1023)
        z(i + 1, j + 3) = iand(z(i + 1, j + 3), 1023)
      end do
      do l = max(j - 2, 0), j
        z(i + 1, j + 3) = iand(iand(a(j + 2, i + 3), 1023)*iand(z(i + 1, j + 3), 255), 1023)
      end do
    end do
  end do
  last = k
end subroutine
