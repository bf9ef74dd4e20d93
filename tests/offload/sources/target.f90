program offload
  use omp_lib
  implicit none
  logical :: on_host
  integer :: i, squares(4)
  on_host = .true.
  !$omp target map(from: on_host, squares)
  on_host = omp_is_initial_device()
  do i = 1, 4
    squares(i) = i * i
  end do
  !$omp end target
  print '(l1, 1x, i0)', on_host, sum(squares)
end program
