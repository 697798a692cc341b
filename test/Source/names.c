// Source has the user's names, changed only where its language needs that, and
// the loops as they are scheduled.

// RUN: nu-cc -O2 --emit=c %s | FileCheck %s --check-prefix=IN-C
// RUN: nu-cc -O2 --emit=fortran %s | FileCheck %s --check-prefix=FORTRAN
// RUN: %through-source -O2 %s -o %t && %t
// RUN: env EMIT=fortran %through-source -O2 %s -o %t && %t

// A BOM, CRLF and the file's name change nothing but the first comment.
// RUN: printf '\xef\xbb\xbf' > "%t 1?.c" && sed 's/$/\r/' %s >> "%t 1?.c"
// RUN: nu-cc -O2 --emit=c %s | tail -n +2 > %t.plain
// RUN: nu-cc -O2 --emit=c "%t 1?.c" | tail -n +2 | diff %t.plain -

// IN-C: static bool blend_nu(
// IN-C: #pragma omp parallel for
// IN-C: for (int64_t row = 0; row < rows; row++) {
// IN-C: #pragma omp simd
// IN-C-NEXT: for (int32_t lane_2 = 0; lane_2 < 4; lane_2++) {
// IN-C-NEXT: = weight * Real[{{.*}}] + lane;
// IN-C: void blend(int32_t rows, float weight, float lane, float *real, float *Real) {

// FORTRAN: !$omp parallel do
// FORTRAN: do row = 0,
// FORTRAN: !$omp simd
// FORTRAN: subroutine blend(rows, weight, lane, real_2, Real_3) bind(c, name="blend")

void blend(int rows, float weight, float lane, float *real, const float *Real) {
#pragma nu parallel
  for (int row = 0; row < rows; row++)
#pragma nu vectorize(4)
    for (int column = 0; column < 64; column++)
      real[row * 64 + column] = weight * Real[row * 64 + column] + lane;
}

static float from[64 * 700], to[64 * 700];

int main(void) {
  from[64 * 700 - 1] = 3;
  blend(700, 2, 1, to, from);
  return to[0] != 1 || to[64 * 700 - 1] != 7;
}
