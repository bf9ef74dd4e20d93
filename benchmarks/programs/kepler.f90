! The distances of orbiting bodies, from a few Newton steps on Kepler's equation for each.
program kepler
  use timing
  implicit none
  real(8), allocatable :: mean(:), eccentricity(:), radius(:)
  integer :: n

  call parse_run(n)
  allocate(mean(n), eccentricity(n), radius(n))
  call fill_uniform(mean, n, 0d0, 6.28d0)
  call fill_uniform(eccentricity, n, 0d0, 0.6d0)
  !$acc data copyin(mean, eccentricity) copyout(radius)
  do while (next_step())
    call solve(mean, eccentricity, radius)
  end do
  !$acc end data
  call report(checksum_of(radius, n), 39d0*n, 24d0*n)

contains

  subroutine solve(mean, e, radius)
    real(8), intent(in) :: mean(:), e(:)
    real(8), intent(out) :: radius(:)
    real(8) :: anomaly
    integer :: i, k
    !$acc parallel loop private(anomaly) default(present)
    !$omp parallel do simd private(anomaly)
    do i = 1, size(mean)
      anomaly = mean(i)
      do k = 1, 4
        anomaly = anomaly - (anomaly - e(i)*sin(anomaly) - mean(i))/(1 - e(i)*cos(anomaly))
      end do
      radius(i) = 1 - e(i)*cos(anomaly)
    end do
  end subroutine
end program
