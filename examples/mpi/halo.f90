! Heat spreads over a ring of columns that the ranks divide among them. The inner columns are
! computed on the device while the two at the edges travel.
!
!   OMPI_FC=hetfort mpif90 -fopenacc -O2 halo.f90 -o halo && mpirun -n 2 ./halo
program halo
  use mpi_f08
  implicit none
  integer, parameter :: m = 128, n = 32, steps = 50
  real(8), asynchronous :: u(m, 0:n + 1), v(m, 0:n + 1)
  real(8) :: wave(m, n), angle, error
  integer :: rank, ranks, i, j, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  ! A wave around the ring keeps its shape, and shrinks by a known factor in each step.
  angle = 2*acos(-1d0)/(ranks*n)
  wave = reshape([((sin(angle*(rank*n + j) + i), i = 1, m), j = 1, n)], shape(wave))
  u = 0
  u(:, 1:n) = wave

  !$acc data copy(u) create(v)
  do step = 1, steps, 2
    call advance(u, v)
    call advance(v, u)
  end do
  !$acc end data

  error = sum(abs(u(:, 1:n) - (0.5d0 + 0.5d0*cos(angle))**steps*wave))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(i0,2a)', ranks, ' ranks: ', merge('right', 'wrong', error < 1d-9)
  call MPI_Finalize()
  if (.not. error < 1d-9) stop 1
contains
  subroutine advance(from, to)
    real(8), asynchronous :: from(m, 0:n + 1), to(m, 0:n + 1)
    type(MPI_Request) :: requests(4)
    integer :: left, right

    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    !$acc update self(from(:, 1), from(:, n))
    call MPI_Irecv(from(:, 0), m, MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Irecv(from(:, n + 1), m, MPI_DOUBLE_PRECISION, right, 1, MPI_COMM_WORLD, requests(2))
    call MPI_Isend(from(:, n), m, MPI_DOUBLE_PRECISION, right, 0, MPI_COMM_WORLD, requests(3))
    call MPI_Isend(from(:, 1), m, MPI_DOUBLE_PRECISION, left, 1, MPI_COMM_WORLD, requests(4))
    call diffuse(from, to, 2, n - 1, 1)
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)
    !$acc update device(from(:, 0), from(:, n + 1)) async
    call diffuse(from, to, 1, n, n - 1)
    !$acc wait
  end subroutine

  subroutine diffuse(from, to, first, last, stride)
    real(8), intent(in) :: from(m, 0:n + 1)
    real(8), intent(inout) :: to(m, 0:n + 1)
    integer, intent(in) :: first, last, stride
    integer :: i, j

    !$acc parallel loop collapse(2) present(from, to) async
    do j = first, last, stride
      do i = 1, m
        to(i, j) = 0.5d0*from(i, j) + 0.25d0*(from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine
end program
