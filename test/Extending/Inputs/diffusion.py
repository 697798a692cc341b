"""Prints what examples/scheme/diffusion.scm should."""

n = 300
u, v = [0.0] * (n * n), [0.0] * (n * n)
for y in range(100, 150):
    for x in range(120, 200):
        u[y * n + x] = x / y
for _ in range(20):
    # The heat has not spread any further.
    for y in range(70, 180):
        for at in range(y * n + 90, y * n + 230):
            v[at] = 0.6 * u[at] + 0.1 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1])
    u, v = v, u

total = squares = 0.0
for t in u:
    total += t
    squares += t * t if t > 0.5 else 0
print(f"{total:.17g}\n{squares:.17g}")
