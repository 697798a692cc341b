      SUBROUTINE FLOYD(N, A)
      INTEGER N, I, J, K, A(N, N)
      DO 10 K = 1, N
      DO 10 I = 1, N
      DO 10 J = 1, N
        IF (A(I, J) .GT. A(I, K) + A(K, J)) A(I, J) = A(I, K) + A(K, J)
   10 CONTINUE
      END

      PROGRAM PATHS
      INTEGER A(203, 203), I
      READ *, A(5, 5)
      A = A(5, 5) + RESHAPE([(MOD(I * 7919, 1009), I = 1, 203 * 203)],
     &                      [203, 203])
      CALL FLOYD(203, A)
      PRINT *, A
      END
