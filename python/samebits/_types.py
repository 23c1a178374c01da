from collections.abc import Sequence
from types import EllipsisType
from typing import Any, TypeAlias

# A result is a NumPy array, or a PyTorch tensor if an argument was PyTorch's.
Array: TypeAlias = Any
# Anything with DLPack or the buffer protocol, or nested lists.
ArrayLike: TypeAlias = Any
# A name, a NumPy dtype or a PyTorch dtype.
DTypeLike: TypeAlias = Any
Shape: TypeAlias = int | Sequence[int]
NoiseShape: TypeAlias = Sequence[int | None]
Region: TypeAlias = int | slice | EllipsisType | Sequence[int | slice | EllipsisType]
