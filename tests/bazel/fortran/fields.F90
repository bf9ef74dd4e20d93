module fields
#include "uses.inc"
#if 0
  use doubling
#endif
  interface
    module function total(n) result(sum)
      integer, intent(in) :: n
      real(wp) :: sum
    end function
  end interface
end module
