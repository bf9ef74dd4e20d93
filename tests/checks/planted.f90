! Faults for emu to find; see planted_test.sh.
module planted
  implicit none
  type grid_type
    integer :: count
    real, allocatable :: cells(:)
  end type
  character(32) :: chosen
  real :: table(4) = [1, 2, 3, 4]
  !$acc declare copyin(table)
contains
  subroutine addresses(a, b, n)
    integer :: n, i
    real :: a(n), b(:)
    type(grid_type) :: grid
    select case (chosen)
    case ('address_of_host')
      !$acc parallel loop deviceptr(a)
      do i = 1, n
        a(i) = i  ! @address_of_host error: the kernel writes 'a' in host memory
      end do
    case ('address_past_end')
      ! @address_past_end+1 note: 'b\(1:n.*\)' is mapped here
      !$acc parallel loop copyin(b(1:n - 1)) copyout(a)
      do i = 1, n
        a(i) = b(i)  ! @address_past_end error: the kernel reads 'b' past the end
      end do
    case ('address_unattached')
      allocate (grid%cells(n))
      !$acc enter data copyin(grid)
      !$acc parallel loop present(grid)
      do i = 1, n
        grid%cells(i) = i  ! @address_unattached error: .*unattached pointer member, 'grid%cells'
      end do
    end select
  end subroutine

  subroutine values(a, b, n)
    integer :: n, i
    real, allocatable :: a(:), b(:)
    select case (chosen)
    case ('unwritten')
      !$acc kernels create(a) copyout(b)
      b = 2 * a  ! @unwritten error: .*nothing wrote a value to 'a'
      !$acc end kernels
    case ('stale')
      !$acc update device(table)
      table(2) = 0
      !$acc parallel loop
      do i = 1, n
        a(i) = table(mod(i, 4) + 1)  ! @stale error: the kernel reads a stale copy of 'table'
      end do
    case ('legal')
      !$acc data create(a) copy(b)
      !$acc kernels
      b = a
      a = table(1)
      b = a + 1
      !$acc end kernels
      !$acc end data
    end select
  end subroutine

  subroutine conflicts(a, n)
    integer :: n, i, bins(4)
    real :: a(n), total, pair(2)
    total = 0
    bins = 0
    select case (chosen)
    case ('no_reduction')
      ! @no_reduction+1 note: this loop needs 'reduction'
      !$acc parallel loop
      do i = 1, n
        total = total + a(i)  ! @no_reduction error: .* conflict: one reads 'total'
      end do
    case ('no_private')
      !$acc parallel loop
      do i = 1, n
        pair(1) = a(i)  ! @no_private error: .* conflict: one writes 'pair'
        pair(2) = -a(i)
        a(i) = pair(2 - mod(i, 2))  ! @no_private note: the other iteration reads
      end do
    case ('no_atomic')
      !$acc kernels loop independent
      do i = 1, n
        bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1  ! @no_atomic error: .* conflict: .* 'bins'
      end do
    case ('legal')
      !$acc kernels
      do i = 1, n
        if (a(i) > 0) then
          total = 2 * a(i)
          a(i) = total
        end if
      end do
      !$acc end kernels
      a(1) = total
    end select
  end subroutine
end module

program main
  use planted
  real, allocatable :: a(:), b(:)
  integer :: i
  call get_command_argument(1, chosen)
  a = [(i, i=1, 100)]
  b = a
  call addresses(a, b, 100)
  call values(a, b, 100)
  call conflicts(a, 100)
end program
