# Makes hetc a project's compiler for C, C++, Fortran and CUDA:
#
#   cmake --toolchain "$(hetc --print-cmake-toolchain)" -S . -B build
#
# A compiler that is already chosen, such as an MPI wrapper around hetc, is kept.

# This file is in lib/hetc, which lies beside the programs or beside their folder.
get_filename_component(_hetc_programs "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(NOT EXISTS "${_hetc_programs}/hetfort")
  string(APPEND _hetc_programs "/bin")
endif()

macro(_hetc_use language program)
  if(NOT CMAKE_${language}_COMPILER)
    set(CMAKE_${language}_COMPILER "${_hetc_programs}/${program}")
  endif()
endmacro()
_hetc_use(C hetc)
_hetc_use(CXX hetc++)
_hetc_use(Fortran hetfort)
_hetc_use(CUDA hetc++)
unset(_hetc_programs)

# FindOpenACC looks its flags up by the compiler's ID.
foreach(_hetc_id IN ITEMS Clang LLVMFlang)
  set(ACC_FLAG_${_hetc_id} -fopenacc)
  set(ACC_TARGET_FLAG_${_hetc_id} -ta)
  set(ACC_VERBOSE_FLAG_${_hetc_id} -Minfo)
endforeach()

# What older versions of CMake do not know of Flang. Without it a release build is not optimised.
if(CMAKE_VERSION VERSION_LESS 3.28)
  set(CMAKE_Fortran_FLAGS_DEBUG_INIT "-O0 -g")
  set(CMAKE_Fortran_FLAGS_MINSIZEREL_INIT "-O2")
  set(CMAKE_Fortran_FLAGS_RELEASE_INIT "-O3")
  set(CMAKE_Fortran_FLAGS_RELWITHDEBINFO_INIT "-O2 -g")
  set(CMAKE_Fortran_COMPILE_OPTIONS_PIC -fPIC)
  set(CMAKE_Fortran_COMPILE_OPTIONS_PIE -fPIE)
  set(CMAKE_Fortran_LINKER_WRAPPER_FLAG "-Wl,")
  set(CMAKE_Fortran_LINKER_WRAPPER_FLAG_SEP ",")
  set(CMAKE_SHARED_LIBRARY_Fortran_FLAGS -fPIC)
endif()

set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_CURRENT_LIST_DIR}/cuda_rules.cmake")
