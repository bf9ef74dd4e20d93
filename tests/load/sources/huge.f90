! An array of more than 2^31 elements, each of whose extents is a default integer.
program huge_array
  implicit none
  integer(1), allocatable :: a(:, :)
  integer :: i, j, n
  n = 46342 + command_argument_count()
  allocate(a(n, n))
  !$acc data copyout(a)
  !$acc parallel loop collapse(2)
  do j = 1, n
    do i = 1, n
      a(i, j) = int(iand(i + j, 63), 1)
    end do
  end do
  !$acc end data
  do j = 1, n
    if (a(n, j) /= iand(n + j, 63) .or. a(1, j) /= iand(1 + j, 63)) error stop 'wrong'
  end do
  print '(a)', 'right'
end program
