C     Layouts and inlining in fixed form, as an old editor saves it.
C
C RUN: rm -rf %t && mkdir %t && cd %t
C RUN: flang-22 %s -o plain && ./plain > expected
C RUN: sed -e '1s/^/\xef\xbb\xbf/' -e 's/^      /\t/' -e 's/$/\r/' %s > "OLD ONE.F"
C RUN: nu-fc -O2 "OLD ONE.F" -o saved && ./saved | diff expected -
C RUN: llvm-nm saved | grep positions_of_all_the_markers_in_the_box.aos_to_soa.4
C RUN: nu-fc -E "OLD ONE.F" > made.f90
C RUN: nu-fc -ffixed-form made.f90 -o made && ./made | diff expected -
      MODULE BOX
      PRIVATE
      PUBLIC POSITIONS_OF_ALL_THE_MARKERS_IN_THE_BOX, SHIFT
      TYPE POINT
        REAL X, Y
      END TYPE
      TYPE(POINT) POSITIONS_OF_ALL_THE_MARKERS_IN_THE_BOX(8)
C$NU  AOS_TO_SOA(
C$NU &  POSITIONS_OF_ALL_THE_MARKERS_IN_THE_BOX)
      CONTAINS
      SUBROUTINE SHIFT(X)
      X = X + 1
      END SUBROUTINE
      END MODULE

      PROGRAM MAIN
      USE BOX, ONLY: P => POSITIONS_OF_ALL_THE_MARKERS_IN_THE_BOX, SHIFT
*$NU  INLINE(SHIFT)
      DO 10 I = 1, 8
        P(I)%Y = I
        CALL SHIFT(P(I)%X)
   10 CONTINUE
      PRINT *, P%X, P%Y
      END
