! gfortran compiles this file.
module handles
  implicit none
  integer, parameter :: wide = 8
  type :: handle
    integer :: number = 7
    real(wide) :: weights(0:1) = [0.1d0, -2d-300]
  end type
  interface operator(==)
    module procedure are_equal
  end interface
  private :: are_equal
contains
  elemental logical function are_equal(a, b)
    type(handle), intent(in) :: a, b
    are_equal = a%number == b%number
  end function
end module

module shapes
  use handles
  use iso_c_binding, only: c_ptr, c_f_pointer
  implicit none
  integer, parameter :: table(2, 2) = reshape([1, -2, 3, 4], [2, 2])
  complex, parameter :: turn = (0.6, -0.8)
  character(*), parameter :: text = 'it''s "a\b"'//achar(9)
  type(handle), parameter :: first = handle(1, 0d0)
  integer :: calls = 0, shared(2)
  common /block/ shared
  interface scaled
    module procedure scaled_integer, scaled_real
  end interface
contains
  integer function scaled_integer(x, by)
    integer, value :: x
    integer, optional :: by
    calls = calls + 1
    scaled_integer = 2*x
    if (present(by)) scaled_integer = by*x
  end function

  real function scaled_real(x)
    real :: x
    scaled_real = 2*x
  end function

  character(5) function label(word, n)
    character(*) :: word
    integer :: n
    label = word(:n)
  end function

  subroutine fill(n, a, where, next)
    integer :: n, a(n, 2)
    type(c_ptr), value :: where
    integer, external :: next
    integer, pointer :: one
    call c_f_pointer(where, one)
    a = next(one)
    shared = 5
  end subroutine

  subroutine needs_descriptor(a)
    real :: a(:)
    calls = size(a)
  end subroutine
end module
