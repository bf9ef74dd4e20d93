module kinds; use, intrinsic :: iso_fortran_env, only: wp => real64 ! The working precision.
end module
