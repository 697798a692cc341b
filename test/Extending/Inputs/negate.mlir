func.func @negate(%a: memref<?xf64>, %n: index) {
  nu.directive my_unroll(3)
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf64>
    %y = arith.negf %x : f64
    affine.store %y, %a[%i] : memref<?xf64>
  }
  return
}
