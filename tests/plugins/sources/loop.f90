integer :: a(100), i
!$acc parallel loop copyout(a)
do i = 1, 100
  a(i) = i
end do
if (a(100) /= 100) error stop
end
