! `kernels` implies `copy` for a scalar, even for one that it only reads.
include 'check.f90'

module state
  implicit none
  integer :: level = 1, table(3) = 0
contains
  subroutine raise()
    level = level + 1
    table(2) = level
  end subroutine

  subroutine raise_in_block()
    integer :: count, factor
    common /counters/ count, factor
    count = count + factor
  end subroutine

  ! Keeps queue 1 behind the host, and leaves zeros.
  subroutine delay(a)
    integer :: a(:), i, round
    !$acc serial present(a) async(1)
    do round = 300, 1, -1
      do i = 1, size(a)
        a(i) = mod(a(i) + i, round)
      end do
    end do
    !$acc end serial
  end subroutine

  subroutine shift(a, by)
    integer :: a(:)
    integer, intent(in) :: by
    !$acc kernels
    a = a + by
    !$acc end kernels
  end subroutine

  subroutine shift_later(a, by, last)
    integer :: a(:)
    integer, intent(in) :: by, last
    !$acc kernels async(1)
    a(:last) = a(:last) + by
    !$acc end kernels
  end subroutine

  subroutine fill_awaited(a, value, absent)
    integer :: a(:), i
    integer, optional :: value, absent
    !$acc parallel loop wait(1) firstprivate(absent)
    do i = 1, size(a)
      a(i) = a(i) + value
      if (present(absent)) a(i) = absent
    end do
  end subroutine
end module

program read_scalars
  use checks
  use state
  implicit none

  call present_scalars(opaque(100))
  call queued_results(opaque(3000))
  call other_names(opaque(100))
  call routines(opaque(100))
  call finish()

contains

  subroutine present_scalars(n)
    integer, intent(in) :: n
    integer :: a(n), total
    complex(8) :: factor
    a = 1
    total = 0
    factor = 0
    !$acc enter data copyin(total, factor, level)
    !$acc kernels
    total = sum(a)
    factor = (0, 2)
    level = 7
    !$acc end kernels
    !$acc kernels
    a = total + level + int(aimag(factor))
    !$acc end kernels
    call check('2.6.2 present scalars', a, spread(n + 9, 1, n))
    call shift(a, total)
    call check('2.6.2 a present argument', a, spread(2*n + 9, 1, n))
    !$acc kernels if(n < 0)
    a = total
    !$acc end kernels
    call check('2.5.6 the host has its own value', a(1), merge(0, n, separate()))
    !$acc exit data delete(total, factor, level)
  end subroutine

  subroutine queued_results(n)
    integer, intent(in) :: n
    integer :: a(n), results(2), total, i
    a = 0
    results = 0
    total = 0
    !$acc data copy(a, results)
    call delay(a)
    !$acc serial async(1)
    results = [5, n - 1]
    !$acc end serial
    call shift_later(a, results(1), results(2))
    !$acc update self(a) wait(1)
    call check('2.16 present results of the same queue', a, [spread(5, 1, n - 1), 0])
    call delay(a)
    !$acc serial copy(total) async(1)
    total = 7
    !$acc end serial
    call shift_later(a, total, n)
    !$acc update self(a) wait(1)
    call check('2.16 a result on its way to the host', a, spread(7, 1, n))
    call delay(a)
    !$acc parallel loop reduction(+:total) async(1)
    do i = 1, n
      total = total + 1
    end do
    !$acc parallel loop wait(1)
    do i = 1, n
      a(i) = total
    end do
    !$acc update self(a)
    call check('2.16 a result that a wait clause awaits', a, spread(n + 7, 1, n))
    call delay(a)
    !$acc serial copy(total) async(1)
    total = 9
    !$acc end serial
    call fill_awaited(a, total)
    !$acc end data
    call check('2.16 an optional argument that a wait clause awaits', a, spread(9, 1, n))
  end subroutine

  subroutine other_names(n)
    integer, intent(in) :: n
    integer :: a(n), pair(2), count, i
    integer, target :: x
    integer, pointer :: p
    x = 1
    p => x
    !$acc kernels
    p = 4
    a = x
    !$acc end kernels
    call check('2.6.2 assigned through a pointer', [a, x], spread(4, 1, n + 1))
    pair = 1
    associate (second => pair(2))
      !$acc kernels
      pair = 6
      a = second
      !$acc end kernels
    end associate
    call check('2.6.2 an associate name of what is assigned', a, spread(6, 1, n))
    count = 0
    associate (same => count)
      !$acc kernels
      do i = 1, n
        same = same + 1
        a(i) = count
      end do
      !$acc end kernels
    end associate
    call check('2.6.2 a scalar under two names', a, ramp(n))
  end subroutine

  subroutine routines(n)
    integer, intent(in) :: n
    integer :: a(n), count, factor
    common /counters/ count, factor
    level = 1
    !$acc kernels
    call raise()
    a = level + table(2)
    !$acc end kernels
    call check('2.6.2 assigned by a routine', a, spread(4, 1, n))
    call check('2.6.2 and copied back', [level, table], [2, 0, 2, 0])
    count = 1
    factor = 4
    !$acc kernels
    call raise_in_block()
    a = count
    !$acc end kernels
    call check('2.6.2 a member of a COMMON block', [a, count], spread(5, 1, n + 1))
  end subroutine
end program
