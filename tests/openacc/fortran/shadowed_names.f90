! Inside a directive's construct, the names of an inner scope hide those of the procedure.
include 'check.f90'

module settings
  implicit none
  integer :: base = 40
end module

program shadowed_names
  use checks
  implicit none

  call blocks(opaque(100))
  call bounds(opaque(100))
  call indices(opaque(100))
  call host_code(opaque(5))
  call finish()

contains

  subroutine blocks(n)
    integer, intent(in) :: n
    integer :: a(n), i
    real(8) :: t
    t = 0.25
    !$acc kernels
    do i = 1, n
      block
        integer :: t
        t = int(i*1.5)
        a(i) = 2*t
      end block
    end do
    !$acc end kernels
    call check('2.6.1 a variable of a block', a, 2*(3*ramp(n)/2))
    call check('2.6.1 the variable that it hides', t, 0.25d0)
    !$acc parallel loop
    do i = 1, n
      block
        use settings, only: t => base
        integer :: n(3)
        n = i
        a(i) = sum(n) + t
      end block
    end do
    call check('2.6.1 an array and a renamed variable of a block', a, 3*ramp(n) + 40)
  end subroutine

  subroutine bounds(n)
    integer, intent(in) :: n
    integer :: a(n), last(2), i, k
    last = 1
    a = 0
    block
      integer :: last(2)
      last = [n, 3]
      !$acc parallel loop
      do i = 1, last(1)
        !$acc loop seq
        do k = 1, last(2)
          a(i) = a(i) + i*k
        end do
      end do
    end block
    call check("2.9 a block's array in the bounds of loops", a, 6*ramp(n))
    call check('2.9 the array that it hides', last, [1, 1])
  end subroutine

  subroutine indices(n)
    integer, intent(in) :: n
    integer :: a(n), i, k, t
    i = -1
    k = -2
    t = -3
    !$acc parallel loop
    do concurrent(i = 1:n)
      associate (t => a(i))
        t = sum([(k*i, k=1, 3)])
      end associate
    end do
    call check('2.17.2 an associate name in do concurrent', a, 6*ramp(n))
    !$acc kernels
    do concurrent(i = 1:n) local(t)
      t = a(i)/2
      a(i) = t + 1
    end do
    forall (k=1:n) a(k) = a(k) - k
    !$acc end kernels
    call check('2.17.2 locality and forall in kernels', a, 2*ramp(n) + 1)
    call check('2.17.2 the variables that these hide', [i, k, t], [-1, -2, -3])
  end subroutine

  subroutine host_code(n)
    integer, intent(in) :: n
    integer :: a(n), k, t
    k = -2
    t = -3
    a = 0
    !$acc data copyin(a)
    block
      real :: t
      t = 9.5
      forall (k=1:n) a(k) = int(2*t) + k
    end block
    !$acc end data
    call check('2.6.5 a block in a data region', [a, k, t], [ramp(n) + 19, -2, -3])
  end subroutine
end program
