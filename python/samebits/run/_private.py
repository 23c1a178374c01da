from ..torch._private import Name, _value

THREAD_START = Name("threading.Thread._bootstrap_inner")
import torch

from ..torch._private import TensorBase, sparse_values

_ROWS = TensorBase.values, TensorBase.crow_indices, TensorBase.col_indices
_COLUMNS = TensorBase.values, TensorBase.ccol_indices, TensorBase.row_indices
SPARSE_PARTS = {
    torch.sparse_coo: (sparse_values, _value("torch._C.TensorBase._indices")),
    **dict.fromkeys((torch.sparse_csr, torch.sparse_bsr), _ROWS),
    **dict.fromkeys((torch.sparse_csc, torch.sparse_bsc), _COLUMNS),
}
lazy_zeros = _value("torch.ops.aten._efficientzerotensor.default")
