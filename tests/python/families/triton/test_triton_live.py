"""The real Triton that comes with PyTorch, running the kernel of samebits.verify without a GPU."""

import os
import re
from pathlib import Path

import pytest
from support import assert_same_bits, run_python

import samebits as sb

torch = pytest.importorskip("torch")


def test_pytorchs_offsets_give_pytorchs_tensors():
    for function in (sb.triton.randn, sb.triton.randint):
        y = function(1, torch.arange(6, dtype=torch.int32).reshape(2, 3).T)
        assert_same_bits(y.numpy(), function(1, range(6)).reshape(2, 3).T)


def test_the_interpreter_agrees():
    pytest.importorskip("triton")
    script = Path(__file__).with_name("interpreted.py").read_text()
    assert run_python(script, env=os.environ | {"TRITON_INTERPRET": "1"}) == "21\n"


def test_the_kernel_compiles_to_the_root_and_the_polynomials_that_we_follow(tmp_path, monkeypatch):
    triton = pytest.importorskip("triton")
    from triton.backends.compiler import GPUTarget

    from samebits.verify._triton import BLOCK, kernel

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    constants = {"function": triton.language.randn4x, "is_4x": True, "block": BLOCK}
    types = {"out": "*fp32", "offsets": "*i32", "seed": "*i64", "count": "i32"}
    types |= dict.fromkeys(constants, "constexpr")
    source = triton.compiler.ASTSource(kernel, types, constants)
    ptx = triton.compile(source, GPUTarget("cuda", 80, 32)).asm["ptx"]
    assert set(re.findall(r"\b(?:sqrt|sin|cos|lg2)\.[a-z]+", ptx)) == {"sqrt.approx"}
    uniform, angle = "2FFFFFFF 33D6BF95", "40C90FDB 3F22F983 BFC90FDA B3A22168 A7C234C5"
    series = "B94D4153 3C0885E4 BE2AAAA8 37CBAC00 BAB607ED 3D2AAABB BEFFFFFF BE055027"
    assert set(f"{uniform} {angle} {series}".split()) <= set(re.findall(r"0f(\w{8})", ptx))
