! Plain loops over an assumed-shape array, in a procedure that also has a compute construct.
program beside_constructs
  implicit none
  integer, parameter :: n = 20000
  integer :: numbers(2 * n), counts(n), i

  numbers = 0
  counts = 0
  call update(numbers(:n), counts)
  call update(numbers(::2), counts)
  do i = 1, 2 * n
    if (numbers(i) /= merge(i, 0, i <= n) + mod(i, 2) * (i + 1) / 2) error stop 'wrong numbers'
  end do
  if (any(counts /= 2)) error stop 'wrong counts'
contains
  subroutine update(plain, offloaded)
    integer :: plain(:), offloaded(n)
    integer :: j
    do j = 1, n
      plain(j) = plain(j) + j
    end do
    !$acc parallel loop copy(offloaded)
    do j = 1, n
      offloaded(j) = offloaded(j) + 1
    end do
  end subroutine
end program
