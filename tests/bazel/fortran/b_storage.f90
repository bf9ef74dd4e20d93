submodule (fields) storage
  use, non_intrinsic :: &
    ! A comment between the lines of a statement.
    doubling, only: twice
end submodule
