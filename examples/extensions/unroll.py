"""`unroll`, written anew: strips, cut into loops of one iteration each."""

import math

import nu


@nu.directive
def my_unroll(nest: nu.Nest, *factors: int) -> None:
    if not factors or min(factors) < 1 or math.prod(factors) > 1024:
        raise nu.RefusedError("it takes positive factors, for up to 1024 copies")
    # Inner loops first, since cutting a loop copies those inside it.
    for depth, factor in reversed(list(enumerate(factors))):
        if not nest.at(depth):
            raise nu.RefusedError(f"the nest is not {depth + 1} loops deep")
        for loop in nest.at(depth):
            nest.apply(f"{loop}: tile({factor})")
            # The first part keeps the label.
            for size in reversed(range(1, factor)):
                nest.apply(f"{loop}: peel({size})")
