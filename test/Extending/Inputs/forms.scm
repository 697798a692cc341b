(define v (make-vector 10 0))
(do ((i 0 (+ i 1))) ((>= i (vector-length v)))
  (vector-set! v i i))
(define large (filter (lambda (x) (> x 6)) v))
(display (vector-length large))

;; A map that has a name is not changed by later writes.
(define lower (map (lambda (x) (- x 1)) large))
(vector-set! large 0 100)
(display (fold + 0 lower))

(display (let ((n 5)) (if (= (remainder n 2) 1) (/ n 2) 0)))
(define (adder n) (lambda (x) (+ x n)))
(display ((adder 3) (sqrt 16)))

(define (scale! items factor)
  (do ((i 0 (+ i 2))) ((>= i (vector-length items)))
    (vector-set! items i (* factor (vector-ref items i)))))
(scale! lower 2)
(scale! large 2)
(display (+ (fold max 0 large) (abs -10)))

;; A program's own name hides a form.
(display (let ((map (lambda (x y) (* x y)))) (map 6 7)))
