! The command line, the clock, the inputs and the report that the Fortran benchmarks share.
! A program takes SIZE STEPS [REPEATS], and reports the shortest of its repeats of STEPS steps.
module timing
  implicit none
  private
  public :: parse_run, next_repeat, next_step, uniform, fill_uniform, checksum_of, report
  integer, public, protected :: steps
  integer :: repeats_left = 5, steps_left = 0
  integer(8) :: state = 1
  real(8) :: start = -1, best = huge(1d0)
contains
  subroutine parse_run(n)
    integer, intent(out) :: n
    n = argument(1)
    steps = argument(2)
    if (command_argument_count() > 2) repeats_left = argument(3)
  end subroutine

  integer function argument(index)
    integer, intent(in) :: index
    character(32) :: text
    integer :: status
    call get_command_argument(index, text)
    read(text, *, iostat=status) argument
    if (status /= 0) argument = 0
    if (argument < 1) error stop 'arguments: SIZE STEPS [REPEATS]'
  end function

  ! The condition of a loop whose body takes all the steps of one repeat.
  logical function next_repeat()
    integer(8) :: count, rate
    real(8) :: now
    call system_clock(count, rate)
    now = real(count, 8)/rate
    if (start >= 0) best = min(best, now - start)
    start = now
    next_repeat = repeats_left > 0
    repeats_left = repeats_left - 1
  end function

  ! The condition of a loop whose body takes one step.
  logical function next_step()
    next_step = .true.
    if (steps_left == 0) then
      steps_left = steps
      next_step = next_repeat()
    end if
    steps_left = steps_left - 1
  end function

  ! The next of a fixed series of numbers that are spread evenly between 0 and 1.
  real(8) function uniform()
    state = iand(state*1664525_8 + 1013904223_8, 2_8**32 - 1)
    uniform = state/2d0**32
  end function

  subroutine fill_uniform(values, count, low, high)
    integer, intent(in) :: count
    real(8), intent(out) :: values(count)
    real(8), intent(in) :: low, high
    integer :: i
    do i = 1, count
      values(i) = low + (high - low)*uniform()
    end do
  end subroutine

  ! It changes if elements change places.
  real(8) function checksum_of(values, count)
    integer, intent(in) :: count
    real(8), intent(in) :: values(count)
    integer :: i
    checksum_of = 0
    do i = 1, count
      checksum_of = checksum_of + values(i)**2*(1 + mod(i, 7))
    end do
  end function

  ! `operations` and `bytes` are those of one step.
  subroutine report(checksum, operations, bytes)
    real(8), intent(in) :: checksum, operations, bytes
    print '(a,es13.6,a,es20.12,a,2(1x,f0.3,a))', 'seconds', best, ' checksum', checksum, ' rate', &
      operations*steps/best/1d9, ' GFLOP/s', bytes*steps/best/1d9, ' GB/s'
  end subroutine
end module
