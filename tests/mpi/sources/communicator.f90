! Its module file passes the `mpi` module on to its users.
module communicator
  use mpi
  implicit none
contains
  integer function own_rank()
    integer :: status
    call MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=own_rank, ierror=status)
  end function
end module
