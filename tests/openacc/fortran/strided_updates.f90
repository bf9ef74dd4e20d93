! The accesses of one iteration keep their order when the vectoriser joins neighbouring elements.
include 'check.f90'

program strided_updates
  use checks
  implicit none
  integer, pointer, contiguous :: to(:), from(:)
  integer :: n, i

  n = opaque(1000)
  allocate(to(2 * n))
  to = [(i, i = 1, 2 * n)]
  from => to(opaque(1):)
  !$acc parallel loop copy(to) copyin(from)
  do i = 1, n
    to(2 * i - 1) = from(2 * i) + 1
    to(2 * i) = from(2 * i - 1) * 2
  end do
  call check('2.9 pairs in place', count(to(2::2) == [(4 * i + 2, i = 1, n)]), n)
  call finish()
end program
