! Forms that NVIDIA's compiler takes and the specification does not.
include 'check.f90'

program habits
  use checks
  implicit none

  call variables_in_two_clauses(opaque(33))
  call repeated_levels(opaque(33))
  call loops_over_assignments(opaque(33))
  call data_in_a_routine(opaque(33))
  call device_addresses()
  call finish()
contains
  subroutine variables_in_two_clauses(n)
    integer :: n, a(n), i, total, start, temporary
    a = ramp(n)
    total = 1
    !$acc parallel loop private(total, temporary, temporary) reduction(+:total) reduction(+:total) &
    !$acc copyin(a,) copyout(a),
    do i = 1, n
      temporary = a(i)
      a(i) = temporary + 1
      total = total + temporary
    end do
    call check('private and reduction', total, 1 + n*(n + 1)/2)
    call check('copyin and copyout', a, ramp(n) + 1)

    start = 5
    !$acc serial private(start) firstprivate(start) copy(a)
    a(1) = start
    !$acc end serial
    call check('private and firstprivate', a(1), 5)
  end subroutine

  subroutine repeated_levels(n)
    integer :: n, a(n, 3), i, j
    a = 0
    !$acc kernels
    !$acc loop independent gang(2) vector(4)
    do j = 1, 3
      !$acc loop independent gang(8) vector(32)
      do i = 1, n
        a(i, j) = a(i, j) + i
      end do
    end do
    !$acc loop independent vector
    do j = 1, 3
      !$acc loop independent gang
      do i = 1, n
        a(i, j) = a(i, j) + j
      end do
    end do
    !$acc end kernels
    call check('gang and vector on both loops', a(:, 3), ramp(n) + 3)
  end subroutine

  subroutine loops_over_assignments(n)
    integer :: n, a(n)
    a = ramp(n)
    !$acc parallel loop gang vector copy(a)
    a(:) = a(:) + 1
    !$acc kernels
    !$acc loop independent
    a = 2*a
    !$acc end kernels
    call check('loop before an array assignment', a, 2*ramp(n) + 2)
  end subroutine

  subroutine device_addresses()
    use openacc
    use, intrinsic :: iso_c_binding, only: c_associated
    type(c_devptr) :: block = c_null_devptr
    block = acc_malloc(8)
    call check('c_devptr', c_associated(block), .true.)
    call acc_free(block)
  end subroutine

  subroutine negate(x)
    !$acc routine seq
    integer :: x
    !$acc data present(x)
    x = -x
    !$acc end data
  end subroutine

  subroutine data_in_a_routine(n)
    integer :: n, a(n), i
    a = ramp(n)
    !$acc parallel loop
    do i = 1, n
      call negate(a(i))
    end do
    call check('data present in a routine', a, -ramp(n))
  end subroutine
end program
