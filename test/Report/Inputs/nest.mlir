func.func @empty(%n: index) {
  %c1 = arith.constant 1 : index
  nu.directive parallel
  nu.do %i = %c1 to %n step %c1 {
  }
  return
}
