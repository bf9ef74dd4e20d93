program vectors_test
  use vectors
  implicit none
  real(c_double) :: x(1024) = 3
  call normalize(x)
  if (any(x /= 1d0 / 32)) error stop 'not normalized'
end program
