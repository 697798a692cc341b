"""Nests whose iterations wait for each other, in whole or in part."""

from builder import SCALARS, M, N


def alignment(b):
    """A table filled from its neighbours, by arms of a condition or at once."""
    table, first, second = b.array(2), b.input(1), b.input(1)
    with b.loop(2, N) as i, b.loop(2, M - 1) as j:

        def neighbour():
            rows, columns = b.pick((1, 1), (1, 0), (0, 1), (0, 1), (2, 1), (1, -1))
            return b.at(table, i - rows, j - columns)

        def choose():
            return b.pick(b.extreme, lambda x, y: b.mean([x, y]))(
                neighbour(), b.mean([neighbour(), b.at(second, j)])
            )

        if b.chance(0.5):
            b.assign(b.at(table, i, j), choose())
        else:
            with b.block(f"if ({b.at(first, i)} < {b.at(second, j)})"):
                b.assign(b.at(table, i, j), choose())
                b.emit(f"}} else {b.pick('', '', '', f'if ({j} % 7)')} {{")
                b.assign(b.at(table, i, j), choose())
        if b.chance(0.3):
            b.assign(SCALARS[0], b.extreme(SCALARS[0], b.at(table, i, j)))


def intervals_by_length(b):
    table = b.array(2)
    with b.loop(1, N) as length, b.loop(0, N - length) as i:
        j = i + length
        with (
            b.accumulator(b.at(table, i, j), b.pick(None, "100")) as best,
            b.loop(i, j) as k,
        ):
            split = b.mean([b.at(table, i, k), b.at(table, k + 1, j)])
            b.assign(best, b.extreme(best, split))


def pair_sums(b):
    """Costly terms, added to a scalar or to both of a pair."""
    x, force = b.input(1), b.array(1)
    with b.loop(0, N) as i, b.loop(*b.pick((i + 1, N), (0, i), (0, M))) as j:
        term = b.over(b.at(x, i), b.root(b.at(x, j)))
        with b.block(f"if ({b.condition(b.at(x, j))})" if b.chance(0.4) else ""):
            b.assign(SCALARS[1], term)
            b.assign(b.pick(SCALARS[0], b.at(force, i)), SCALARS[1], "+=")
            if b.chance(0.5):
                b.assign(b.at(force, j), SCALARS[1], "-=")


def scattered_sums(b):
    out = b.array(1)
    with b.loop(0, N) as i, b.loop(0, M) as j:
        term = b.times(b.at(b.input(1), i), b.at(b.input(1), j))
        b.assign(b.at(out, b.pick(i + j, i + i + j, j - i + N)), term, "+=")


def looked_up_rows(b):
    table, out = b.input(2), b.array(2)
    with b.loop(0, N) as i, b.loop(0, M) as j:
        row = b.lookup(b.pick(i, i, j))
        b.assign(b.at(out, i, j), b.at(table, row, j), b.pick("=", "+="))


FAMILIES = {
    alignment: 4,
    intervals_by_length: 1,
    pair_sums: 2,
    scattered_sums: 1,
    looked_up_rows: 1,
}
