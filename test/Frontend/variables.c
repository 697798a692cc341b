// Scalars that loops carry become as few locals as possible, each declared as
// far in as possible.
//
// RUN: %raise %s | FileCheck %s

// CHECK-LABEL: func @threeLevels(
// CHECK:         nu.region
// CHECK-NEXT:    %[[SUM:.*]] = nu.local "sum"
// CHECK-NEXT:    nu.store %cst, %[[SUM]][]
// CHECK-NEXT:    nu.do %i
// CHECK-NEXT:      nu.do %j
// CHECK-NEXT:        nu.do %k
// CHECK:               %[[OLD:.*]] = nu.load %[[SUM]][]
// CHECK-NEXT:          %[[NEW:.*]] = arith.addf %[[OLD]]
// CHECK-NEXT:          nu.store %[[NEW]], %[[SUM]][]
// CHECK-NEXT:        }
// CHECK-NEXT:      }
// CHECK-NEXT:    }
// CHECK-NEXT:    nu.load %[[SUM]][]
double threeLevels(int n, double (*a)[10][10]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        sum += a[i][j][k];
  return sum;
}

// CHECK-LABEL: func @declaredAtTheTop(
// CHECK:         nu.do %i
// CHECK-NEXT:      nu.local "sum"
void declaredAtTheTop(int n, double (*a)[10], double *sums) {
  int i, j;
  double sum;
  for (i = 0; i < n; i++) {
    sum = 0;
    for (j = 0; j < n; j++)
      sum += a[i][j];
    sums[i] = sum;
  }
}

// CHECK-LABEL: func @underACondition(
// CHECK:         nu.local "sum"
// CHECK:         nu.do %i
// CHECK:           scf.if %{{[0-9]+}} {
// CHECK-NEXT:        nu.do %j
// CHECK:             }
// CHECK-NEXT:      }
// CHECK-NEXT:    }
double underACondition(int n, double (*a)[10]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    if (i != 3)
      for (int j = 0; j < n; j++)
        sum += a[i][j];
  return sum;
}

// CHECK-LABEL: func @history(
// CHECK-DAG:     %[[OLD:.*]] = nu.local "old"
// CHECK-DAG:     %[[OLDER:.*]] = nu.local "older"
// CHECK:         nu.do %i
// CHECK:           nu.store %{{.*}}, %[[OLDER]][]
// CHECK-NEXT:      nu.store %{{.*}}, %[[OLD]][]
void history(int n, double *a) {
  double old = 0, older = 0;
  for (int i = 0; i < n; i++) {
    a[i] += old - older;
    older = old;
    old = a[i];
  }
}

// CHECK-LABEL: func @privateArray(
// CHECK:         nu.do %i
// CHECK-NEXT:      nu.local "force" [40] : !nu.view<f64, 1>
void privateArray(int n, double (*a)[40]) {
  for (int i = 0; i < n; i++) {
    double force[40];
    for (int d = 0; d < 40; d++)
      force[d] = a[i][d];
    for (int d = 0; d < 40; d++)
      a[i][d] = force[39 - d];
  }
}
