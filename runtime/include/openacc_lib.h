! The OpenACC 3.3 runtime library for Fortran, in fixed or free form.
! The openacc module is made of this file. It needs no object code.

      integer(4), parameter :: acc_device_kind = 4
      integer(4), parameter :: acc_device_property_kind = 4
      integer(4), parameter :: acc_device_property = 4
      integer(4), parameter :: acc_handle_kind = 4
      integer(4), parameter :: openacc_version = 202211

      integer(4), parameter :: acc_device_current = -1
      integer(4), parameter :: acc_device_none = 0
      integer(4), parameter :: acc_device_default = 1
      integer(4), parameter :: acc_device_host = 2
      integer(4), parameter :: acc_device_not_host = 3
      integer(4), parameter :: acc_device_nvidia = 4
      integer(4), parameter :: acc_device_radeon = 5
      integer(4), parameter :: acc_device_multicore = 6
      integer(4), parameter :: acc_device_opencl = 7
      integer(4), parameter :: acc_device_emu = 8

      integer(4), parameter :: acc_property_memory = 1
      integer(4), parameter :: acc_property_free_memory = 2
      integer(4), parameter :: acc_property_shared_memory_support = 3
      integer(4), parameter :: acc_property_name = 65537
      integer(4), parameter :: acc_property_vendor = 65538
      integer(4), parameter :: acc_property_driver = 65539

      integer(4), parameter :: acc_async_noval = -1
      integer(4), parameter :: acc_async_sync = -2
      integer(4), parameter :: acc_async_default = -3

! Data may have any type and rank, and a count of bytes any kind: both
! are passed by descriptor. TYPE(*) would refuse types with bindings.

      interface acc_get_num_devices
        function hetc_get_num_devices_f(dev_type) bind(c)
          integer(4), value :: dev_type
          integer(4) :: hetc_get_num_devices_f
        end function
      end interface

      interface acc_set_device_type
        subroutine hetc_set_device_type_f(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
      end interface

      interface acc_get_device_type
        function hetc_get_device_type_f() bind(c)
          integer(4) :: hetc_get_device_type_f
        end function
      end interface

      interface acc_set_device_num
        subroutine hetc_set_device_num_f(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
      end interface

      interface acc_get_device_num
        function hetc_get_device_num_f(dev_type) bind(c)
          integer(4), value :: dev_type
          integer(4) :: hetc_get_device_num_f
        end function
      end interface

      interface acc_get_property
        function hetc_get_property_f(dev_num, dev_type, property)       &
     &      bind(c)
          integer(4), value :: dev_num, dev_type, property
          integer(8) :: hetc_get_property_f
        end function
      end interface

      interface acc_get_property_string
        subroutine hetc_get_property_string_f(dev_num, dev_type,        &
     &      property, string) bind(c)
          character(*), intent(out) :: string
          integer(4), value :: dev_num, dev_type, property
        end subroutine
      end interface

      interface acc_init
        subroutine hetc_init_f(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
      end interface

      interface acc_init_device
        subroutine hetc_init_device_f(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
      end interface

      interface acc_shutdown
        subroutine hetc_shutdown_f(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
      end interface

      interface acc_shutdown_device
        subroutine hetc_shutdown_device_f(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
      end interface

      interface acc_on_device
        pure function hetc_on_device_f(dev_type) bind(c)
          integer(4), value :: dev_type
          logical(4) :: hetc_on_device_f
        end function
      end interface

      interface acc_async_test
        function hetc_async_test_f(wait_arg) bind(c)
          integer(4), value :: wait_arg
          logical(4) :: hetc_async_test_f
        end function
      end interface

      interface acc_async_test_device
        function hetc_async_test_device_f(wait_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, dev_num
          logical(4) :: hetc_async_test_device_f
        end function
      end interface

      interface acc_async_test_all
        function hetc_async_test_all_f() bind(c)
          logical(4) :: hetc_async_test_all_f
        end function
      end interface

      interface acc_async_test_all_device
        function hetc_async_test_all_device_f(dev_num) bind(c)
          integer(4), value :: dev_num
          logical(4) :: hetc_async_test_all_device_f
        end function
      end interface

      interface acc_wait
        subroutine hetc_wait_f(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end subroutine
      end interface
      generic :: acc_async_wait => hetc_wait_f

      interface acc_wait_device
        subroutine hetc_wait_device_f(wait_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, dev_num
        end subroutine
      end interface

      interface acc_wait_async
        subroutine hetc_wait_async_f(wait_arg, async_arg) bind(c)
          integer(4), value :: wait_arg, async_arg
        end subroutine
      end interface

      interface acc_wait_device_async
        subroutine hetc_wait_device_async_f(wait_arg, async_arg,        &
     &      dev_num) bind(c)
          integer(4), value :: wait_arg, async_arg, dev_num
        end subroutine
      end interface

      interface acc_wait_all
        subroutine hetc_wait_all_f() bind(c)
        end subroutine
      end interface
      generic :: acc_async_wait_all => hetc_wait_all_f

      interface acc_wait_all_device
        subroutine hetc_wait_all_device_f(dev_num) bind(c)
          integer(4), value :: dev_num
        end subroutine
      end interface

      interface acc_wait_all_async
        subroutine hetc_wait_all_async_f(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
      end interface

      interface acc_wait_all_device_async
        subroutine hetc_wait_all_device_async_f(async_arg, dev_num)     &
     &      bind(c)
          integer(4), value :: async_arg, dev_num
        end subroutine
      end interface

      interface acc_wait_any
        function hetc_wait_any_f(count, wait_arg) bind(c)
          integer(4), intent(in) :: wait_arg(*)
          integer(4), value :: count
          integer(4) :: hetc_wait_any_f
        end function
      end interface

      interface acc_wait_any_device
        function hetc_wait_any_device_f(count, wait_arg, dev_num)       &
     &      bind(c)
          integer(4), intent(in) :: wait_arg(*)
          integer(4), value :: count, dev_num
          integer(4) :: hetc_wait_any_device_f
        end function
      end interface

      interface acc_get_default_async
        function hetc_get_default_async_f() bind(c)
          integer(4) :: hetc_get_default_async_f
        end function
      end interface

      interface acc_set_default_async
        subroutine hetc_set_default_async_f(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
      end interface

      interface acc_get_cuda_stream
        function hetc_get_cuda_stream_f(async_arg) bind(c)
          integer(4), value :: async_arg
          integer(8) :: hetc_get_cuda_stream_f
        end function
      end interface

      interface acc_get_hip_stream
        function hetc_get_hip_stream_f(async_arg) bind(c)
          integer(4), value :: async_arg
          integer(8) :: hetc_get_hip_stream_f
        end function
      end interface

      interface acc_malloc
        function hetc_malloc_f(bytes) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), intent(in) :: bytes(..)
          type(c_ptr) :: hetc_malloc_f
!dir$ ignore_tkr(k) bytes
        end function
      end interface

      interface acc_free
        subroutine hetc_free_f(data_dev) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev
        end subroutine
      end interface

      interface acc_map_data
        subroutine hetc_map_data_f(data_arg, data_dev, bytes) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_arg(..)
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev
!dir$ ignore_tkr(tk) data_arg
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_unmap_data
        subroutine hetc_unmap_data_f(data_arg) bind(c)
          integer(1), target :: data_arg(..)
!dir$ ignore_tkr(tk) data_arg
        end subroutine
      end interface

      interface acc_deviceptr
        function hetc_deviceptr_f(data_arg) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_arg(..)
          type(c_ptr) :: hetc_deviceptr_f
!dir$ ignore_tkr(tk) data_arg
        end function
      end interface

      interface acc_hostptr
        function hetc_hostptr_f(data_dev) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: data_dev
          type(c_ptr) :: hetc_hostptr_f
        end function
      end interface

      interface acc_is_present
        function hetc_is_present_f(data_arg, bytes) bind(c)
          integer(1), target :: data_arg(..)
          integer(8), intent(in), optional :: bytes(..)
          logical(4) :: hetc_is_present_f
!dir$ ignore_tkr(tk) data_arg
!dir$ ignore_tkr(k) bytes
        end function
      end interface

      interface acc_memcpy_to_device
        subroutine hetc_memcpy_to_device_f(data_dev_dest, data_host_src,&
     &      bytes) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_host_src(..)
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_dest
!dir$ ignore_tkr(tk) data_host_src
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_to_device_async
        subroutine hetc_memcpy_to_device_async_f(data_dev_dest,         &
     &      data_host_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_host_src(..)
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_dest
          integer(4), value :: async_arg
!dir$ ignore_tkr(tk) data_host_src
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_from_device
        subroutine hetc_memcpy_from_device_f(data_host_dest,            &
     &      data_dev_src, bytes) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_host_dest(..)
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_src
!dir$ ignore_tkr(tk) data_host_dest
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_from_device_async
        subroutine hetc_memcpy_from_device_async_f(data_host_dest,      &
     &      data_dev_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(1), target :: data_host_dest(..)
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_src
          integer(4), value :: async_arg
!dir$ ignore_tkr(tk) data_host_dest
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_device
        subroutine hetc_memcpy_device_f(data_dev_dest, data_dev_src,    &
     &      bytes) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_dest, data_dev_src
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_device_async
        subroutine hetc_memcpy_device_async_f(data_dev_dest,            &
     &      data_dev_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), intent(in) :: bytes(..)
          type(c_ptr), value :: data_dev_dest, data_dev_src
          integer(4), value :: async_arg
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_d2d
        subroutine hetc_memcpy_d2d_f(data_arg_dest, data_arg_src, bytes,&
     &      dev_num_dest, dev_num_src) bind(c)
          integer(1), target :: data_arg_dest(..)
          integer(1), target :: data_arg_src(..)
          integer(8), intent(in) :: bytes(..)
          integer(4), value :: dev_num_dest, dev_num_src
!dir$ ignore_tkr(tk) data_arg_dest
!dir$ ignore_tkr(tk) data_arg_src
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      interface acc_memcpy_d2d_async
        subroutine hetc_memcpy_d2d_async_f(data_arg_dest, data_arg_src, &
     &      bytes, dev_num_dest, dev_num_src, async_arg_src) bind(c)
          integer(1), target :: data_arg_dest(..)
          integer(1), target :: data_arg_src(..)
          integer(8), intent(in) :: bytes(..)
          integer(4), value :: dev_num_dest, dev_num_src, async_arg_src
!dir$ ignore_tkr(tk) data_arg_dest
!dir$ ignore_tkr(tk) data_arg_src
!dir$ ignore_tkr(k) bytes
        end subroutine
      end interface

      abstract interface
        subroutine hetc_data_form(data_arg, bytes) bind(c)
          integer(1), target :: data_arg(..)
          integer(8), intent(in), optional :: bytes(..)
!dir$ ignore_tkr(tk) data_arg
!dir$ ignore_tkr(k) bytes
        end subroutine
        subroutine hetc_async_form(data_arg, async_arg) bind(c)
          integer(1), target :: data_arg(..)
          integer(4), value :: async_arg
!dir$ ignore_tkr(tk) data_arg
        end subroutine
        subroutine hetc_bytes_form(data_arg, bytes, async_arg) bind(c)
          integer(1), target :: data_arg(..)
          integer(8), intent(in) :: bytes(..)
          integer(4), value :: async_arg
!dir$ ignore_tkr(tk) data_arg
!dir$ ignore_tkr(k) bytes
        end subroutine
        subroutine hetc_pointer_form(ptr_addr) bind(c)
          integer(1), target :: ptr_addr(..)
!dir$ ignore_tkr(tk) ptr_addr
        end subroutine
        subroutine hetc_pointer_async_form(ptr_addr, async_arg) bind(c)
          integer(1), target :: ptr_addr(..)
          integer(4), value :: async_arg
!dir$ ignore_tkr(tk) ptr_addr
        end subroutine
      end interface

      procedure(hetc_data_form), bind(c) :: hetc_copyin_f
      procedure(hetc_async_form), bind(c) :: hetc_copyin_a
      procedure(hetc_bytes_form), bind(c) :: hetc_copyin_b
      generic :: acc_copyin => hetc_copyin_f
      generic :: acc_copyin_async => hetc_copyin_a
      generic :: acc_copyin_async => hetc_copyin_b
      generic :: acc_pcopyin => hetc_copyin_f
      generic :: acc_present_or_copyin => hetc_copyin_f

      procedure(hetc_data_form), bind(c) :: hetc_create_f
      procedure(hetc_async_form), bind(c) :: hetc_create_a
      procedure(hetc_bytes_form), bind(c) :: hetc_create_b
      generic :: acc_create => hetc_create_f
      generic :: acc_create_async => hetc_create_a
      generic :: acc_create_async => hetc_create_b
      generic :: acc_pcreate => hetc_create_f
      generic :: acc_present_or_create => hetc_create_f

      procedure(hetc_data_form), bind(c) :: hetc_copyout_f
      procedure(hetc_async_form), bind(c) :: hetc_copyout_a
      procedure(hetc_bytes_form), bind(c) :: hetc_copyout_b
      generic :: acc_copyout => hetc_copyout_f
      generic :: acc_copyout_async => hetc_copyout_a
      generic :: acc_copyout_async => hetc_copyout_b

      procedure(hetc_data_form), bind(c) :: hetc_copyout_finalize_f
      procedure(hetc_async_form), bind(c) :: hetc_copyout_finalize_a
      procedure(hetc_bytes_form), bind(c) :: hetc_copyout_finalize_b
      generic :: acc_copyout_finalize => hetc_copyout_finalize_f
      generic :: acc_copyout_finalize_async => hetc_copyout_finalize_a
      generic :: acc_copyout_finalize_async => hetc_copyout_finalize_b

      procedure(hetc_data_form), bind(c) :: hetc_delete_f
      procedure(hetc_async_form), bind(c) :: hetc_delete_a
      procedure(hetc_bytes_form), bind(c) :: hetc_delete_b
      generic :: acc_delete => hetc_delete_f
      generic :: acc_delete_async => hetc_delete_a
      generic :: acc_delete_async => hetc_delete_b

      procedure(hetc_data_form), bind(c) :: hetc_delete_finalize_f
      procedure(hetc_async_form), bind(c) :: hetc_delete_finalize_a
      procedure(hetc_bytes_form), bind(c) :: hetc_delete_finalize_b
      generic :: acc_delete_finalize => hetc_delete_finalize_f
      generic :: acc_delete_finalize_async => hetc_delete_finalize_a
      generic :: acc_delete_finalize_async => hetc_delete_finalize_b

      procedure(hetc_data_form), bind(c) :: hetc_update_device_f
      procedure(hetc_async_form), bind(c) :: hetc_update_device_a
      procedure(hetc_bytes_form), bind(c) :: hetc_update_device_b
      generic :: acc_update_device => hetc_update_device_f
      generic :: acc_update_device_async => hetc_update_device_a
      generic :: acc_update_device_async => hetc_update_device_b

      procedure(hetc_data_form), bind(c) :: hetc_update_self_f
      procedure(hetc_async_form), bind(c) :: hetc_update_self_a
      procedure(hetc_bytes_form), bind(c) :: hetc_update_self_b
      generic :: acc_update_self => hetc_update_self_f
      generic :: acc_update_self_async => hetc_update_self_a
      generic :: acc_update_self_async => hetc_update_self_b

      procedure(hetc_pointer_form), bind(c) :: hetc_attach_f
      procedure(hetc_pointer_async_form), bind(c) :: hetc_attach_a
      generic :: acc_attach => hetc_attach_f
      generic :: acc_attach_async => hetc_attach_a

      procedure(hetc_pointer_form), bind(c) :: hetc_detach_f
      procedure(hetc_pointer_async_form), bind(c) :: hetc_detach_a
      generic :: acc_detach => hetc_detach_f
      generic :: acc_detach_async => hetc_detach_a

      procedure(hetc_pointer_form), bind(c) :: hetc_detach_finalize_f
      procedure(hetc_pointer_async_form),                               &
     &      bind(c) :: hetc_detach_finalize_a
      generic :: acc_detach_finalize => hetc_detach_finalize_f
      generic :: acc_detach_finalize_async => hetc_detach_finalize_a
