! Counts samples in bins of unequal width, by comparing each with the bins' edges.
program uneven_bins
  use timing
  implicit none
  real(8), allocatable :: x(:), edges(:)
  integer, allocatable :: counts(:)
  integer :: n, bins, b

  call parse_run(n)
  bins = merge(23, 45, n < 100000)
  allocate(x(n), edges(0:bins), counts(bins))
  call fill_uniform(x, n, 0d0, 1d0)
  do b = 0, bins
    edges(b) = (1d0*b/bins)**2
  end do
  do while (next_step())
    call tally(n, bins, x, edges, counts)
  end do
  call report(checksum_of(real(counts, 8), bins), 3d0*n*bins, 8d0*n)

contains

  subroutine tally(n, bins, x, edges, counts)
    integer, intent(in) :: n, bins
    real(8), intent(in) :: x(n), edges(0:bins)
    integer, intent(out) :: counts(bins)
    integer :: b, i
    do b = 1, bins
      counts(b) = 0
      do i = 1, n
        if (x(i) >= edges(b - 1) .and. x(i) < edges(b)) counts(b) = counts(b) + 1
      end do
    end do
  end subroutine
end program
