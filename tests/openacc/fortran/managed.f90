! With managed memory, derived types with allocatable and pointer components need no data clauses.
include 'check.f90'

module meshes
  implicit none
  type patch
    real(8), allocatable :: values(:, :)
    type(patch), pointer :: next => null()
  end type
  type mesh
    type(patch), allocatable :: patches(:)
  end type
  type(mesh) :: in_module
contains
  real(8) function corner(p)
    !$acc routine seq
    integer, intent(in) :: p
    corner = in_module%patches(p)%values(1, 0)
  end function
end module

program managed
  use checks
  use meshes
  implicit none
  type(mesh), target :: local
  type(patch), pointer :: walker
  real(8), allocatable, target :: sums(:)
  integer :: n, p, i

  n = opaque(20)
  allocate (local%patches(n), sums(n))
  do p = 1, n
    allocate (local%patches(p)%values(p, 0:1), source=1d0)
    if (p > 1) local%patches(p)%next => local%patches(p - 1)
  end do
  in_module = local

  !$acc parallel loop gang
  do p = 1, n
    !$acc loop vector
    do i = 1, size(local%patches(p)%values, 1)
      local%patches(p)%values(i, 0) = p
    end do
  end do
  call check('components of components', local%patches(7)%values(:, 0), [(7d0, i=1, 7)])

  !$acc parallel loop private(walker)
  do p = 1, n
    sums(p) = corner(p)
    walker => local%patches(p)%next
    do while (associated(walker))
      sums(p) = sums(p) + walker%values(1, 0)
      walker => walker%next
    end do
  end do
  call check('a list, and a copy by assignment', sums, [(1d0 + p*(p - 1)/2, p=1, n)])

  !$acc kernels
  in_module%patches(3)%values = 2*in_module%patches(3)%values
  !$acc end kernels
  call check('a variable of a module', sum(in_module%patches(3)%values), 12d0)
  call finish()
end program
