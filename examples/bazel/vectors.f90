module vectors
  use iso_c_binding, only: c_double, c_int
  implicit none
  interface
    real(c_double) function dot(n, x, y) bind(c)
      import
      integer(c_int), value :: n
      real(c_double), intent(in) :: x(n), y(n)
    end function
  end interface
contains
  subroutine normalize(x)
    real(c_double), intent(inout), contiguous :: x(:)
    real(c_double) :: length
    integer :: i
    length = sqrt(dot(size(x), x, x))
    !$acc parallel loop copy(x)
    do i = 1, size(x)
      x(i) = x(i) / length
    end do
  end subroutine
end module
