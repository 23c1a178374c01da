"""Compares samebits with the real Triton, in a process that has TRITON_INTERPRET=1."""

from dataclasses import replace

import numpy as np

from samebits.verify import _matrix, _pytorch
from samebits.verify._calls import TRITON, to_numpy
from samebits.verify._ours import Ours

calls = [call for call in _matrix.matrix(256) if call.op in TRITON]
for dtype in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]:
    args = {"offsets": dtype, "start": -100}
    calls.append(replace(calls[0], op="triton.randint4x", shape=[200], args=args, seed=2**63 + 5))
for call in calls:
    ours, theirs = Ours("1x256", "2.10").run(call).outputs, _pytorch.draw(call, "cpu")
    assert ours.keys() == theirs.keys(), call
    for name, y in theirs.items():
        # The interpreter's logarithm, root and sines are NumPy's, and not a GPU's.
        ulps = 8 if "randn" in call.op else 0
        assert ours[name].dtype == to_numpy(y).dtype, call
        np.testing.assert_allclose(ours[name], to_numpy(y), ulps * 2**-24, 0, err_msg=str(call))
print(len(calls))
