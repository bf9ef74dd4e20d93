cmake_minimum_required(VERSION 3.21)
project(sources C CXX Fortran)

find_package(OpenACC REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C Fortran)

add_library(fill STATIC fill.c twice.c)
target_link_libraries(fill PUBLIC OpenACC::OpenACC_C)
add_executable(sum main.c)
target_link_libraries(sum fill OpenMP::OpenMP_C)

add_library(numbers SHARED numbers.f90)
set_target_properties(numbers PROPERTIES Fortran_MODULE_DIRECTORY modules)
target_include_directories(numbers PUBLIC "${CMAKE_BINARY_DIR}/modules")
add_executable(mixed program.f90 text.cpp)
target_link_libraries(mixed numbers fill OpenACC::OpenACC_Fortran)
