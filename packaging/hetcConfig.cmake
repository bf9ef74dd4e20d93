# find_package(hetc) gives:
#
#   hetc::hetc           the compiler
#   hetc::runtime        the OpenACC headers and shared runtime, for code that another compiler builds
#   hetc::plugin_api     the headers for plugins, which are MODULE libraries
#   hetc_TOOLCHAIN_FILE  makes hetc a project's compiler

# CMake may have come here through /lib, a link to /usr/lib.
get_filename_component(_hetc_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_hetc_prefix "${_hetc_prefix}/../../.." ABSOLUTE)
set(hetc_TOOLCHAIN_FILE "${_hetc_prefix}/lib/hetc/toolchain.cmake")

if(NOT TARGET hetc::hetc)
  add_executable(hetc::hetc IMPORTED)
  set_target_properties(hetc::hetc PROPERTIES IMPORTED_LOCATION "${_hetc_prefix}/bin/hetc")

  add_library(hetc::runtime SHARED IMPORTED)
  set_target_properties(hetc::runtime PROPERTIES
    IMPORTED_LOCATION "${_hetc_prefix}/lib/hetc/libhetc_rt.so"
    IMPORTED_SONAME libhetc_rt.so
    INTERFACE_INCLUDE_DIRECTORIES "${_hetc_prefix}/lib/hetc/include")

  add_library(hetc::plugin_api INTERFACE IMPORTED)
  set_target_properties(hetc::plugin_api PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_INCLUDE_DIRECTORIES "${_hetc_prefix}/include/hetc;@LLVM_PREFIX@/include")
endif()
unset(_hetc_prefix)
