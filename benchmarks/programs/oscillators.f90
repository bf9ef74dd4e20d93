! Velocity Verlet steps of a short chain of anharmonic springs: three small loops in each step.
program oscillators
  use timing
  implicit none
  real(8), allocatable :: x(:), v(:), f(:)
  integer :: n

  call parse_run(n)
  allocate(x(0:n + 1), v(n))
  allocate(f(n), source=0d0)
  call fill_uniform(x, n + 2, -0.1d0, 0.1d0)
  call fill_uniform(v, n, -0.1d0, 0.1d0)
  !$acc data copy(x) copyin(v, f)
  do while (next_repeat())
    call integrate(n, steps, 0.001d0, x, v, f)
  end do
  !$acc end data
  call report(checksum_of(x, n + 2), 15d0*n, 80d0*n)

contains

  subroutine integrate(n, nt, dt, x, v, f)
    integer, intent(in) :: n, nt
    real(8), intent(in) :: dt
    real(8), intent(inout) :: x(0:n + 1), v(n), f(n)
    real(8) :: left, right
    integer :: t, i
    do t = 1, nt
      !$acc parallel loop present(x, v, f)
      !$omp parallel do simd
      do i = 1, n
        v(i) = v(i) + dt/2*f(i)
        x(i) = x(i) + dt*v(i)
      end do
      !$acc parallel loop private(left, right) present(x, f)
      !$omp parallel do simd private(left, right)
      do i = 1, n
        left = x(i) - x(i - 1)
        right = x(i + 1) - x(i)
        f(i) = right - left + 0.25d0*(right**2 - left**2)
      end do
      !$acc parallel loop present(v, f)
      !$omp parallel do simd
      do i = 1, n
        v(i) = v(i) + dt/2*f(i)
      end do
    end do
  end subroutine
end program
