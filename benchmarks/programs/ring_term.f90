! The ring term of coupled-cluster doubles: a contraction of two four-index tensors over two indices.
program ring_term
  use timing
  implicit none
  real(8), allocatable :: t(:, :, :, :), w(:, :, :, :), r(:, :, :, :)
  integer :: nv, no

  call parse_run(nv)
  no = nv/3 + 1
  allocate(t(nv, nv, no, no), w(no, nv, nv, no))
  allocate(r(nv, nv, no, no), source=0d0)
  call fill_uniform(t, size(t), -1d0, 1d0)
  call fill_uniform(w, size(w), -1d0, 1d0)
  !$acc data copyin(t, w) copy(r)
  do while (next_step())
    call contract(nv, no, t, w, r)
  end do
  !$acc end data
  call report(checksum_of(r, size(r)), 2*(1d0*nv*no)**3, 32d0*size(r))

contains

  subroutine contract(nv, no, t, w, r)
    integer, intent(in) :: nv, no
    real(8), intent(in) :: t(nv, nv, no, no), w(no, nv, nv, no)
    real(8), intent(inout) :: r(nv, nv, no, no)
    real(8) :: s
    integer :: a, b, c, i, j, k
    !$acc parallel loop collapse(4) private(s) present(t, w, r)
    !$omp parallel do collapse(3)
    do j = 1, no
      do i = 1, no
        do b = 1, nv
          !$omp simd private(s)
          do a = 1, nv
            s = 0
            do k = 1, no
              do c = 1, nv
                s = s + t(a, c, i, k)*w(k, b, c, j)
              end do
            end do
            r(a, b, i, j) = r(a, b, i, j) + s
          end do
        end do
      end do
    end do
  end subroutine
end program
