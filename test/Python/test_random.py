# RUN: env NU_EAGER=1 %pytest %s

import pytest
from random_functions import check


@pytest.mark.parametrize("seed", [*range(10), 115])
def test_agrees_with_the_interpreter(seed, tmp_path):
    check(seed, tmp_path)
