! Deposits the charges of particles on the two nearest nodes of a grid, with atomic updates.
program deposit
  use timing
  implicit none
  real(8), allocatable :: x(:), charge(:), density(:)
  integer :: n, cells

  call parse_run(n)
  cells = n/10 + 1
  allocate(x(n), charge(n))
  allocate(density(0:cells), source=0d0)
  call fill_uniform(x, n, 0d0, 1d0*cells)
  call fill_uniform(charge, n, 0.5d0, 1.5d0)
  !$acc data copyin(x, charge) copy(density)
  do while (next_step())
    call scatter(x, charge, density)
  end do
  !$acc end data
  call report(checksum_of(density, cells + 1), 6d0*n, 16d0*(n + cells))

contains

  subroutine scatter(x, charge, density)
    real(8), intent(in) :: x(:), charge(:)
    real(8), intent(inout) :: density(0:)
    real(8) :: share
    integer :: p, cell
    !$acc parallel loop private(cell, share) default(present)
    !$omp parallel do private(cell, share)
    do p = 1, size(x)
      cell = int(x(p))
      share = x(p) - cell
      !$acc atomic update
      !$omp atomic update
      density(cell) = density(cell) + charge(p)*(1 - share)
      !$acc atomic update
      !$omp atomic update
      density(cell + 1) = density(cell + 1) + charge(p)*share
    end do
  end subroutine
end program
