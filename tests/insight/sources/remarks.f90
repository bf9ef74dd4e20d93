subroutine remarks(n, a, b, c)
  integer :: n, i, j
  real(8) :: a(n), b(n), c(n, n)
  !$acc data copy(b)
  !$acc parallel loop  ! @outer
  do j = 1, n
    !$acc loop  ! @inner
    do i = 1, n
      c(i, j) = a(i) * b(j)
    end do
    do i = 2, n  ! @plain
      c(i, j) = c(i, j) + c(i - 1, j)
    end do
  end do
  !$acc end data
end subroutine
