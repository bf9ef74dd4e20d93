! The openacc module: constants and interfaces only, so that it has no object code.
module openacc
  ! NVIDIA's module has these names for device addresses.
  use, intrinsic :: iso_c_binding, only: c_devptr => c_ptr, c_null_devptr => c_null_ptr
  implicit none
  include 'openacc_lib.h'
end module openacc
