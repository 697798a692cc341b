!$nu nuwork(8, &
!$nu        8)
do j = 1, size(a, 2)
  do i = 1, size(a, 1)
    a(i, j) = a(i, j) + b(j, i)
  end do
end do
