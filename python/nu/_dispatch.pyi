from typing import Any

VERSION: str
MISSING: object
MAY_OVERLAP: int
UNUSUAL: int

class Dispatcher:
    _variants: dict[bytes, tuple[Any, ...]]
    _arity: int
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

def describe_layouts(
    arguments: tuple[Any, ...],
) -> list[tuple[str, tuple[int, ...]]]: ...
