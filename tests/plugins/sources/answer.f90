integer function answer() bind(c)
  answer = 1
end

interface
  integer function answer() bind(c)
  end
end interface
print '(a, i0)', 'answer ', answer()
end
