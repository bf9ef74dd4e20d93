! Ordinary Fortran inside compute regions: array syntax, intrinsics, characters, and each kind of
! dummy argument.
include 'check.f90'

program language
  use checks
  implicit none
  integer :: grid(9, 8), i

  call array_syntax(opaque(211))
  call array_intrinsics(opaque(13), opaque(7))
  call scalar_intrinsics(opaque(37))
  call rounding(opaque(1))
  call characters(opaque(37))
  call reallocation()
  grid = 0
  call assumed_shape(grid(2:8:3, 8:1:-2))
  call check('2.6.2 an assumed-shape array with strides', pack(grid(2:8:3, 8:1:-2), .true.), &
             ramp(12))
  call check('2.6.2 the elements in between stay', sum(grid), sum(ramp(12)))
  call assumed_size(opaque(9), opaque(8), grid)
  call check('2.7.1 an assumed-size array', pack(grid, .true.), ramp(72))
  call optionals(grid(:, 1))
  call optionals(grid(:, 2), grid(:, 3), 100)
  call check('2.17.1 optional arguments', pack(grid(:, :2), .true.), &
             [ramp(9) + 1, (2*i + 128, i = 1, 9)])
  call logical_comparisons([.true., .false., .true.], [.true., .true., .false.])
  call large_locals(opaque(5000000))
  call finish()

contains

  subroutine reallocation()
    integer :: facts(2)
    !$acc serial copyout(facts)
    call assign_longer_strings(facts)
    !$acc end serial
    call check('2.15.1 another length brings the other bounds', facts, [5, 3])
  end subroutine

  subroutine assign_longer_strings(facts)
    !$acc routine seq
    integer, intent(out) :: facts(2)
    character(:), allocatable :: a(:), b(:)
    allocate (character(2) :: a(0:1))
    allocate (character(3) :: b(5:6))
    b(:) = 'abc'
    a = b
    facts(1) = lbound(a, 1)
    facts(2) = len(a)
  end subroutine

  subroutine array_syntax(n)
    integer, intent(in) :: n
    integer :: a(n), b(n), order(n), square(5, 5), total, i, j
    a = ramp(n)
    order = n + 1 - a
    !$acc kernels
    b = 2*a + 1
    a(2:n) = a(1:n - 1)
    b = b(n:1:-1)
    total = sum(a) + maxval(b)
    !$acc end kernels
    call check('2.5.3 an assignment that overlaps', a, [1, ramp(n - 1)])
    call check('2.5.3 a reversal in place', b, 2*order + 1)
    call check('2.5.3 sum and maxval', total, 2 + n*(n - 1)/2 + 2*n)

    a = ramp(n)
    !$acc kernels
    where (mod(a, 2) == 0)
      b = a/2
    elsewhere
      b = -1
    end where
    a(order) = b
    forall (i = 1:5, j = 1:5) square(i, j) = i + 5*(j - 1)
    square = transpose(square)
    !$acc end kernels
    call check('2.5.3 where and a vector subscript', a, merge(order/2, -1, mod(order, 2) == 0))
    call check('2.5.3 forall and transpose', pack(transpose(square), .true.), ramp(25))

    !$acc parallel num_gangs(1)
    a(:) = 4
    a(::2) = a(::2) + 1
    !$acc end parallel
    call check('2.5.1 array syntax in parallel', a, 4 + mod(ramp(n), 2))
  end subroutine

  pure function summary(column)
    !$acc routine seq
    real(8), intent(in) :: column(:)
    real(8) :: summary(16), m(2, 2), v(2), shifted(size(column))
    m = reshape(column(1:4), [2, 2])
    v = matmul(m, column(5:6))
    shifted = cshift(column, 2)
    summary(1:4) = [sum(column), product(column(1:3)), maxval(column), minval(abs(column))]
    summary(5:7) = [dot_product(column, column), norm2(column), sum(column, column > 0)]
    summary(8:10) = [count(column > 0), maxloc(column, 1), minloc(column)]
    summary(11:12) = merge(1, 0, [any(column > 4), all(column > -4)])
    summary(13:) = [v, shifted(1), sum(matmul(m, transpose(m)))]
  end function

  subroutine array_intrinsics(n, columns)
    integer, intent(in) :: n, columns
    real(8) :: a(n, columns), out(16, columns)
    integer :: j
    a = reshape(mod(7*ramp(n*columns), 17) - 8, shape(a))
    !$acc parallel loop gang vector
    do j = 1, columns
      out(:, j) = summary(a(:, j))
    end do
    call check('2.15.1 array intrinsics', pack(out, .true.), &
               [(summary(a(:, j)), j = 1, columns)], 1d-12)
  end subroutine

  pure function functions(i)
    !$acc routine seq
    integer, intent(in) :: i
    real(8) :: functions(38), x
    complex(8) :: z
    x = (i + 8)/64d0
    z = cmplx(x, 1, 8)
    z = exp(z)*sqrt(z)/conjg(z) + z**2 + z**mod(i, 3) + log(z)
    functions(1:9) = [sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -2d0), sinh(x), &
      tanh(x)]
    functions(10:17) = [exp(x), log(x), log10(x), sqrt(x), erf(x), gamma(x), hypot(x, 2d0), &
      x**2.5d0]
    functions(18:23) = [x**i, mod(7d0, x), modulo(-7d0, x), sign(x, -1d0), dim(1d0, x), anint(9*x)]
    functions(24:26) = [real(z), aimag(z), abs(z)]
    functions(27:32) = [nint(9*x), floor(-9*x), ceiling(9*x), modulo(-i, 7), 3**mod(i, 9), &
      isign(i, -1)]
    functions(33:38) = [ishft(i, 3), ibits(i, 1, 3), ibset(i, 7), popcnt(i), leadz(i), &
      transfer(1.0*i, i)]
  end function

  subroutine scalar_intrinsics(n)
    integer, intent(in) :: n
    real(8) :: out(38, n)
    real :: single(n)
    integer :: i
    !$acc parallel loop
    do i = 1, n
      out(:, i) = functions(i)
      single(i) = sin(real(i)) + exp(-real(i)) + real(i)**0.25
    end do
    call check('2.15.1 scalar intrinsics', pack(out, .true.), [(functions(i), i = 1, n)], 1d-12)
    call check('2.15.1 in single precision', real(single, 8), &
               [(sin(1d0*i) + exp(-1d0*i) + i**0.25d0, i = 1, n)], 1d-5)
  end subroutine

  subroutine rounding(one)
    integer, intent(in) :: one
    real(8) :: x(6)
    real :: y(6)
    real(8), parameter :: whole(5) = [0, 1, -2, 3, -3]
    integer :: i
    x = one*[nearest(0.5d0, -1d0), 0.5d0, -1.5d0, 2.5d0, nearest(-3.5d0, 1d0), 2d0**52 + 1]
    y = one*[nearest(0.5, -1.0), 0.5, -1.5, 2.5, nearest(-3.5, 1.0), 2.0**23 + 1]
    !$acc parallel loop
    do i = 1, 6
      x(i) = anint(x(i))
      y(i) = anint(y(i))
    end do
    call check('2.15.1 anint at ties and beside them', x, [whole, 2d0**52 + 1])
    call check('2.15.1 anint in single precision', real(y, 8), [whole, 2d0**23 + 1])
  end subroutine

  subroutine characters(n)
    integer, intent(in) :: n
    character(6) :: names(n), prefix
    integer :: out(n), i
    prefix = 'ab'
    !$acc parallel loop
    do i = 1, n
      names(i) = prefix(1:2)//achar(48 + mod(i, 10))
      out(i) = len_trim(names(i)) + 10*ichar(names(i)(3:3))
      if (names(i) == 'ab3') out(i) = 0
    end do
    call check('2.5.1 characters', out, merge(0, 483 + 10*mod(ramp(n), 10), mod(ramp(n), 10) == 3))
    call check('2.5.1 padding', names(12) == 'ab2', .true.)
  end subroutine

  subroutine assumed_shape(a)
    integer, intent(inout) :: a(0:, :)
    integer :: i, j
    !$acc parallel loop collapse(2)
    do j = 1, size(a, 2)
      do i = lbound(a, 1), ubound(a, 1)
        a(i, j) = a(i, j) + 1 + i + size(a, 1)*(j - 1)
      end do
    end do
  end subroutine

  subroutine assumed_size(n, m, a)
    integer, intent(in) :: n, m
    integer, intent(inout) :: a(n, *)
    integer :: i, j
    !$acc parallel loop collapse(2) copyout(a(:, 1:m))
    do j = 1, m
      do i = 1, n
        a(i, j) = i + n*(j - 1)
      end do
    end do
  end subroutine

  subroutine optionals(a, b, term)
    integer, intent(inout) :: a(:)
    integer, intent(in), optional :: b(:), term
    integer :: i
    !$acc enter data copyin(b)
    !$acc update device(b)
    !$acc parallel loop copy(a) present(b)
    do i = 1, size(a)
      a(i) = a(i) + 1
      if (present(b)) a(i) = a(i) + b(i)
      if (present(term)) a(i) = a(i) + term
    end do
    !$acc exit data delete(b)
  end subroutine

  subroutine logical_comparisons(a, b)
    logical, intent(in) :: a(3), b(3)
    integer :: i, differences
    differences = 0
    !$acc parallel loop reduction(+:differences)
    do i = 1, 3
      if (a(i) .ne. b(i)) differences = differences + 1
    end do
    call check('an extension: /= between logicals', differences, 2)
    call check('an extension: == between logicals', count(a == b), 1)
  end subroutine

  subroutine large_locals(n)
    integer, intent(in) :: n
    integer :: fixed(5000000), automatic(n)
    fixed = n
    automatic = 1
    !$acc serial copyin(fixed(n:n)) copy(automatic(n:n))
    automatic(n) = fixed(n)
    !$acc end serial
    call check('local arrays larger than the stack', sum(automatic), 2*n - 1)
  end subroutine
end program
