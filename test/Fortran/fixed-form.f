C Fixed form, common blocks, shared labels and counters that outlive
C their loops.
C
C RUN: env WIDTHS=widest %same-as-flang
C RUN: nu-fc -O2 --nu-report -S %s -o %t.s 2>&1 | FileCheck %s
      SUBROUTINE PROD(N)
      IMPLICIT REAL*8 (A-H,O-Z)
      COMMON /MATS/ A(50,40), B(40,0:59), C(50,0:59)
      COMMON /LAST/ I, J, K
C CHECK: fixed-form.f:[[#@LINE+1]]:{{.*}} optimised: {{.*}}packed 'a'
      DO 10 J = 0, N
      DO 10 K = 1, N
      DO 10 I = 1, N
   10 C(I,J) = C(I,J) + A(I,K) * B(K,J)
      END

      SUBROUTINE SKIP(N, INC, X, Y)
      REAL*8 X(50,*), Y(*)
C CHECK: fixed-form.f:[[#@LINE+3]]:{{.*}} as directed: parallel tile(4, 8)
C$NU  PARALLEL TILE(4,                                                  SEQ00005
*$NU &              8)
      DO 20 J = 1,
     &          N
      D O 20 I = 1, N                                                   SEQ00010
      IF (X(I,J) .GT. 0) GO TO 20
      X(I,J) = NINT(9 * X(I,J)) + X(I,J)**INC
   20 CONTINUE
C CHECK: as directed: distribute(1)
c$nu distribute(1)
	DO 30 I = 1, N
	X(I,1) = Y(I)
	1 + 1
	X(I,2) = X(I,1) / 3
   30 CONTINUE
      IY = 1
      DO 50 J = 1, N
      DO 40 I = N, 1, -INC
      X(I,J) = X(I,J) + Y(IY)
   40 CONTINUE
      IY = IY + INC
   50 CONTINUE
      PRINT *, I, J, IY
      END

      PROGRAM MAIN
      REAL*8 ALL(7400)
      COMMON /MATS/ ALL
      COMMON /LAST/ LAST(3)
      DO 10 I = 1, 7400
   10 ALL(I) = SIN(DBLE(I))
      DO 20 N = -1, 39, 20
      CALL PROD(N)
      CALL SKIP(N, 3, ALL(4401), ALL)
   20 PRINT *, LAST
      PRINT '(4Z17)', ALL
      END
