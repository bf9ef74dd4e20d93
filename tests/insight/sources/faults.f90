! The cases of faults.c, with Fortran's bounds and types.

module cases
  use openacc
  implicit none
  type particle
    character :: kind
    real(8) :: at(3) = 0
  end type
  real(8) :: scale = 2, table(64)
  !$acc declare copyin(scale, table)
contains
  subroutine absent(a, n)
    integer :: n, i
    real(8) :: a(0:n - 1)
    !$acc enter data copyin(a(0:n / 2 - 1))  ! @half
    !$acc parallel loop present(a(n / 2:n / 2 + 9))  ! @absent
    do i = n / 2, n / 2 + 9
      a(i) = 0
    end do
  end subroutine

  subroutine partial(a, n)
    real(8), allocatable :: a(:)
    integer :: n, i
    !$acc enter data copyin(a(0:9))  ! @first
    !$acc enter data create(a(20:n - 11))  ! @second
    !$acc parallel loop present(a)  ! @partial
    do i = 0, n - 1
      a(i) = 0
    end do
  end subroutine

  subroutine shift(a, n)
    real(8) :: a(0:)
    integer :: n, i
    !$acc parallel loop async(1)  ! @shift
    do i = 0, n - 2
      a(i) = a(i + 1)
    end do
  end subroutine

  subroutine stages(a, n)
    integer :: n, i, t
    real(8) :: a(n)
    type(particle) :: p(n)
    !$acc kernels  ! @stages
    do t = 1, 3
      a = a + 1
      !$acc loop independent
      do i = 1, n - 1
        p(i)%at(2) = p(i + 1)%at(2) + a(i)
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine on_device(n)
    integer :: n, i, j
    real :: grid(-1:3, 4)
    real(8) :: sum
    sum = 0
    !$acc parallel loop copyout(grid)  ! @grid
    do j = 1, 4
      do i = -1, 3
        grid(i, j) = merge(2, 1, i == 2 .and. j == 3 .and. acc_on_device(acc_device_host))
      end do
    end do
    !$acc parallel loop reduction(+:sum)  ! @sum
    do i = 1, n
      sum = sum + merge(1d0, 1.0000001d0, acc_on_device(acc_device_host))
    end do
  end subroutine

  real(8) function scaled(i)
    !$acc routine seq
    integer, value :: i
    scaled = scale * table(mod(i, 64) + 1)
  end function

  subroutine correct(a, n)
    integer :: n, i, at, next, order(n)
    real(8) :: a(0:n - 1)
    real :: cancelled
    logical :: is_offloaded
    cancelled = 0
    next = 0
    !$acc data copy(a)
    !$acc parallel loop reduction(+:cancelled)
    do i = 1, 50 * n
      cancelled = cancelled + sin(i * 6.2831853 / n)
    end do
    !$acc parallel loop copy(next)
    do i = 1, n
      !$acc atomic capture
      next = next + 1
      at = next
      !$acc end atomic
      order(at) = i
    end do
    !$acc parallel loop async(2)
    do i = 1, 64
      table(i) = i - 1
    end do
    !$acc parallel loop async(2)
    do i = 0, n - 1
      a(i) = a(i) + scaled(i)
    end do
    !$acc serial copyout(is_offloaded) wait(2)
    print *, 'once'
    is_offloaded = acc_on_device(acc_device_not_host)
    !$acc end serial
    !$acc end data
    print '(i0, 1x, i0, 1x, i0)', nint(a(65)), next, merge(1, 0, is_offloaded)
  end subroutine

  subroutine repeats(a)
    real(8) :: a(:)
    integer :: t
    do t = 1, 5
      !$acc kernels async(3)  ! @repeats
      a = sqrt(a)
      !$acc end kernels
      !$acc wait
    end do
  end subroutine
end module

program faults
  use cases
  implicit none
  integer, parameter :: n = 20000
  real(8), allocatable :: a(:)
  character(16) :: name
  integer :: i
  allocate(a(0:n - 1))
  a(:) = [(i, i = 0, n - 1)]
  call get_command_argument(1, name)
  select case (name)
  case ('absent')
    call absent(a, n)
  case ('partial')
    call partial(a, n)
  case ('dependence')
    !$acc data copy(a)
    call shift(a, n)
    !$acc wait
    !$acc end data
  case ('stages')
    call stages(a, n)
  case ('on_device')
    call on_device(n)
  case ('correct')
    call correct(a, n)
  case ('repeats')
    call repeats(a)
  end select
end program
