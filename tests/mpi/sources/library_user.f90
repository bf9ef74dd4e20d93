! What both modules give is one entity.
program library_user
  use handles
  use shapes
  use iso_c_binding, only: c_loc
  implicit none
  type(handle) :: made(2)
  integer, target :: seed = 40
  integer :: a(3, 2)
  real(wide) :: weights(2) = [0.1d0, -2d-300]

  if (any(table /= reshape([1, -2, 3, 4], [2, 2])) .or. turn /= (0.6, -0.8)) error stop 'constants'
  if (text /= 'it''s "a\b"'//achar(9) .or. len(text) /= 11) error stop 'text'
  if (made(1)%number /= 7 .or. any(made(2)%weights /= weights)) error stop 'default values'
  made(2) = first
  if (any((made == first) .neqv. [.false., .true.])) error stop 'an elemental operator'
  if (scaled(3) /= 6) error stop 'a value'
  if (scaled(3, by=5) /= 15 .or. scaled(1.5) /= 3) error stop 'a generic function'
  if (calls /= 2) error stop 'a variable'
  if (label('triangle', 3) /= 'tri') error stop 'characters'
  call fill(3, a, c_loc(seed), successor)
  if (any(a /= 41) .or. any(shared /= 5)) error stop 'arrays, addresses and procedures'
contains
  integer function successor(n)
    integer :: n
    successor = n + 1
  end function
end program
