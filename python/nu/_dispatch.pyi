from typing import Any

VERSION: str
MISSING: object
MAY_OVERLAP: int
UNUSUAL: int

class Dispatcher:
    _variants: dict[bytes, tuple[Any, ...]]
    _arity: int
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def _call_bound(self, arguments: tuple[Any, ...], /) -> Any: ...

def describe_layout(array: Any, /) -> tuple[str, tuple[int, ...]]: ...
def set_resident_type(cls: type, /) -> None: ...
