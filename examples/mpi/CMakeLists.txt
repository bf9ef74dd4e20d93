# cmake --toolchain "$(hetc --print-cmake-toolchain)" -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(halo C Fortran)

find_package(MPI REQUIRED)
find_package(OpenACC REQUIRED)

add_executable(halo_c halo.c)
target_link_libraries(halo_c MPI::MPI_C OpenACC::OpenACC_C m)

add_executable(halo_fortran halo.f90)
target_link_libraries(halo_fortran MPI::MPI_Fortran OpenACC::OpenACC_Fortran)
