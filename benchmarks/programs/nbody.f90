! Steps of an all-pairs gravity simulation in single precision, over separate coordinate arrays.
program nbody
  use timing
  implicit none
  real, allocatable :: position(:, :), velocity(:, :), mass(:)
  integer :: n, i

  call parse_run(n)
  allocate(position(n, 3))
  allocate(velocity(n, 3), source=0.0)
  allocate(mass(n), source=1.0/n)
  do i = 0, n - 1
    position(i + 1, :) = [real(sin(1d0*i)), real(cos(3d0*i)), real(i)/n]
  end do

  !$acc data copyin(position, mass) copy(velocity)
  do while (next_step())
    call advance(n, position, velocity, mass, 0.001)
  end do
  !$acc end data
  call report(sum(abs(real(velocity, 8))), 20d0*n*n, 64d0*n)

contains

  subroutine advance(n, p, v, mass, dt)
    integer, intent(in) :: n
    real, intent(inout) :: p(n, 3), v(n, 3)
    real, intent(in) :: mass(n), dt
    real :: ax, ay, az, dx, dy, dz, r2, scale
    integer :: i, j
    !$acc parallel loop gang private(ax, ay, az) present(p, v, mass)
    !$omp parallel do private(ax, ay, az)
    do i = 1, n
      ax = 0
      ay = 0
      az = 0
      !$acc loop vector reduction(+:ax, ay, az) private(dx, dy, dz, r2, scale)
      !$omp simd reduction(+:ax, ay, az) private(dx, dy, dz, r2, scale)
      do j = 1, n
        dx = p(j, 1) - p(i, 1)
        dy = p(j, 2) - p(i, 2)
        dz = p(j, 3) - p(i, 3)
        r2 = dx*dx + dy*dy + dz*dz + 0.01
        scale = mass(j)/(r2*sqrt(r2))
        ax = ax + dx*scale
        ay = ay + dy*scale
        az = az + dz*scale
      end do
      v(i, 1) = v(i, 1) + dt*ax
      v(i, 2) = v(i, 2) + dt*ay
      v(i, 3) = v(i, 3) + dt*az
    end do
    !$acc parallel loop present(p, v)
    !$omp parallel do
    do i = 1, n
      p(i, :) = p(i, :) + dt*v(i, :)
    end do
  end subroutine
end program
