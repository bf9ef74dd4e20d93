! Lennard-Jones forces between all pairs of atoms within a cut-off, in a periodic box.
program lennard_jones
  use timing
  implicit none
  real(8), allocatable :: x(:, :), f(:, :)
  integer :: n, side, i

  call parse_run(n)
  side = ceiling(n**(1d0/3))
  allocate(x(3, n), f(3, n))
  call fill_uniform(x, 3*n, 0d0, 0.2d0)
  do i = 0, n - 1
    x(:, i + 1) = x(:, i + 1) + 1.1d0*[mod(i, side), mod(i/side, side), i/side**2]
  end do
  !$acc data copyin(x) copyout(f)
  do while (next_step())
    call forces(n, 1.1d0*side, 2.5d0, x, f)
  end do
  !$acc end data
  call report(checksum_of(f, 3*n), 17d0*n*n, 48d0*n)

contains

  subroutine forces(n, box, cutoff, x, f)
    integer, intent(in) :: n
    real(8), intent(in) :: box, cutoff, x(3, n)
    real(8), intent(out) :: f(3, n)
    real(8) :: fx, fy, fz, dx, dy, dz, r2, s6, scale
    integer :: i, j
    !$acc parallel loop gang private(fx, fy, fz) present(x, f)
    !$omp parallel do private(fx, fy, fz)
    do i = 1, n
      fx = 0
      fy = 0
      fz = 0
      !$acc loop vector reduction(+:fx, fy, fz) private(dx, dy, dz, r2, s6, scale)
      !$omp simd reduction(+:fx, fy, fz) private(dx, dy, dz, r2, s6, scale)
      do j = 1, n
        dx = x(1, i) - x(1, j)
        dy = x(2, i) - x(2, j)
        dz = x(3, i) - x(3, j)
        dx = dx - box*anint(dx/box)
        dy = dy - box*anint(dy/box)
        dz = dz - box*anint(dz/box)
        r2 = dx*dx + dy*dy + dz*dz
        if (j /= i .and. r2 < cutoff**2) then
          s6 = 1/r2**3
          scale = 24*s6*(2*s6 - 1)/r2
          fx = fx + scale*dx
          fy = fy + scale*dy
          fz = fz + scale*dz
        end if
      end do
      f(1, i) = fx
      f(2, i) = fy
      f(3, i) = fz
    end do
  end subroutine
end program
