;; Heat spreads from a hot square. Nothing here says how or where it runs.

(define (diffuse! old new n)
  (do ((y 1 (+ y 1))) ((>= y (- n 1)))
    (do ((x 1 (+ x 1))) ((>= x (- n 1)))
      (define (near dy dx) (vector-ref old (+ (* (+ y dy) n) x dx)))
      (vector-set! new (+ (* y n) x)
                   (+ (* 0.6 (near 0 0))
                      (* 0.1 (+ (near -1 0) (near 1 0) (near 0 -1) (near 0 1))))))))

(define n 300)
(define u (make-vector (* n n) 0))
(define v (make-vector (* n n) 0))

(do ((y 100 (+ y 1))) ((>= y 150))
  (do ((x 120 (+ x 1))) ((>= x 200))
    (vector-set! u (+ (* y n) x) (/ x y))))

(do ((step 0 (+ step 2))) ((>= step 20))
  (diffuse! u v n)
  (diffuse! v u n))

(display (fold + 0 u))
(display (fold + 0 (map (lambda (t) (* t t)) (filter (lambda (t) (> t 0.5)) u))))
