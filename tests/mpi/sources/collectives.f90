! One procedure takes buffers of several types, and both interfaces serve in one file.
program collectives
  use communicator
  implicit none
  integer :: total, status
  integer, target :: grid(2, 2)
  integer, pointer :: column(:)
  character(3) :: word

  call MPI_Init(status)
  total = own_rank() + 1
  word = merge('sum', '???', own_rank() == 0)
  call MPI_Bcast(word, len(word), MPI_CHARACTER, 0, MPI_COMM_WORLD, status)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
  grid = own_rank()
  column => grid(:, 1)
  call MPI_Bcast(grid(1, :), 2, MPI_INTEGER, 0, MPI_COMM_WORLD, status)
  call MPI_Bcast(column(2), 1, MPI_INTEGER, 0, MPI_COMM_WORLD, status)
  if (sum(grid) /= own_rank() .or. grid(2, 2) /= own_rank()) error stop 'a section or an element'
  call wait_for_all()
  if (own_rank() == 1) print '(a,1x,i0)', word, total
  call MPI_Finalize(status)
end program

subroutine wait_for_all()
  implicit none
  include 'mpif.h'
  integer :: status
  call MPI_Barrier(MPI_COMM_WORLD, status)
end subroutine
