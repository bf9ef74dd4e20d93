subroutine cuts(n, t, a, b, total)
  integer :: n, t
  real(8) :: a(0:t + 14), b(8, 2*n + 2), total, s, count, dot
  integer(2) :: i, k
  integer(8) :: j
  integer :: l
  s = 1
  do i = t - 2, -2, -1
    count = 1
    do j = 4 - i, 1, -1
      a(j + 1) = (a(j) - a(j - 1))*0.3d0
      dot = 1
      do k = min(i - 1, n - 1), 0, -3
        s = s + b(7 - j, 2*k + 2)*b(j + 2, k + 3)
        count = count + merge(1, 0, a(2*j - 2) < 0.5)
        dot = dot + b(mod(int(j), 5) + 1, k + 1)*b(j + 1, k + 1)
      end do
      a(2*j + 2) = dot
      do l = n - 1, 1, -1
        s = s + (a(j + 1) + (i + l))*b(j, l + 2)
        count = count + merge(1, 0, dot < 0.5)
      end do
    end do
    a(t - i - 2) = count
    a(5) = a(5) + b(1, n + 1)*b(1, n + 1)
  end do
  total = s
end subroutine
