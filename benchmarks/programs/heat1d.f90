! Explicit steps of the heat equation along a rod.
program heat1d
  use timing
  implicit none
  real(8), allocatable :: u(:), unew(:)
  integer :: n

  call parse_run(n)
  allocate(u(n), unew(n))
  call fill_uniform(u, n, 0d0, 1d0)
  unew = u
  !$acc data copy(u) copyin(unew)
  do while (next_repeat())
    call diffuse(n, steps, 0.2d0, u, unew)
  end do
  !$acc end data
  call report(checksum_of(u, n), 5d0*n, 32d0*n)

contains

  subroutine diffuse(n, nt, r, u, unew)
    integer, intent(in) :: n, nt
    real(8), intent(in) :: r
    real(8), intent(inout) :: u(n), unew(n)
    integer :: t, i
    do t = 1, nt
      !$acc parallel loop present(u, unew)
      !$omp parallel do simd
      do i = 2, n - 1
        unew(i) = u(i) + r*(u(i - 1) - 2*u(i) + u(i + 1))
      end do
      !$acc parallel loop present(u, unew)
      !$omp parallel do simd
      do i = 2, n - 1
        u(i) = unew(i)
      end do
    end do
  end subroutine
end program
