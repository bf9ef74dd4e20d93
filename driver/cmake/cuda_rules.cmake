# hetc links device code as part of each link, so CMake must not run nvlink on its objects.
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  set(CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE FALSE)
endif()
