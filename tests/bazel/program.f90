program main
  use fields, only: total
  use iso_c_binding, only: c_int
  use openacc
  implicit none
  interface
    integer(c_int) function sum_of_squares() bind(c)
      import
    end function
  end interface
  if (acc_get_device_type() == acc_device_host) error stop 'on the host'
  if (total(100) /= 10100) error stop 'wrong total'
  if (sum_of_squares() /= 338350) error stop 'wrong sum'
end program
