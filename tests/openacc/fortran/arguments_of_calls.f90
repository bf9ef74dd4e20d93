! The arguments of one call are apart, but one call's may be another's.
include 'check.f90'

module steps
  implicit none
contains
  subroutine follow(next, last)
    !$acc routine seq
    real(8), intent(out) :: next
    real(8), intent(in) :: last
    next = last + 1
  end subroutine

  subroutine follow_all(n, next, last)
    integer, intent(in) :: n
    real(8), pointer, contiguous :: next(:), last(:)
    integer :: i
    !$acc kernels
    do i = 1, n
      call follow(next(i), last(i))
    end do
    !$acc end kernels
  end subroutine
end module

program arguments_of_calls
  use checks
  use steps
  implicit none
  real(8), pointer, contiguous :: x(:), next(:), last(:)
  integer :: n

  n = opaque(50000)
  allocate(x(0:n), source=0d0)
  next => x(1:)
  last => x(:n - 1)
  !$acc data copy(x)
  call follow_all(n, next, last)
  !$acc end data
  call check('2.5.3 a chain of calls', x(n), 1d0 * n)
  call finish()
end program
