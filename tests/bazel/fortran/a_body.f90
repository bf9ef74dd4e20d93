submodule (fields:storage) body
contains
  module procedure total
    integer :: i
    sum = 0
    !$acc parallel loop reduction(+:sum)
    do i = 1, n
      sum = sum + twice(i)
    end do
  end procedure
end submodule
