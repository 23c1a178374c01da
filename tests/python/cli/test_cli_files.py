"""Input files as users save them, bad ones, and compare."""

import io
import json
import pickle
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

import samebits as sb

X = np.linspace(-3, 3, 24, dtype=np.float32).reshape(2, 3, 4)
DTYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def raw_npy(shape="(2,)", descr="<f4", padding=0):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}" + " " * padding
    return b"\x93NUMPY\x02\x00" + struct.pack("<I", len(header)) + header.encode() + bytes(8)


def raw_safetensors(header):
    return struct.pack("<Q", len(header)) + header.encode() + bytes(8)


def entry(**changes):
    fields = {"dtype": "F32", "shape": [2], "data_offsets": [0, 8], **changes}
    return raw_safetensors(json.dumps({"x": fields}))


def npz():
    file = io.BytesIO()
    np.savez(file, x=X)
    return file.getvalue()


GOOD_FILES = {
    "version1.npy": lambda: npy(X, (1, 0)),
    "version2.npy": lambda: npy(X, (2, 0)),
    "version3.npy": lambda: npy(X, (3, 0)),
    "fortran.npy": lambda: npy(np.asfortranarray(X)),
    "big-endian.npy": lambda: npy(X.astype(">f4")),
    "both.npy": lambda: npy(np.asfortranarray(X.astype(">f4"))),
    "unaligned.npy": lambda: raw_npy("(2L, 3L, 4L)", padding=1)[:-8] + X.tobytes(),
    "UPPER.NPY": lambda: npy(X),
    "no extension": lambda: npy(X),
    "12:30, é.npy": lambda: npy(X),
}

BAD_FILES = {
    "empty": (lambda: b"", "empty"),
    "text": (lambda: b"1.0,two,3.0\n", "'two' is not a number"),
    "cut in the signature": (lambda: npy(X)[:4], "truncated"),
    "cut in the header": (lambda: npy(X)[:40], "truncated"),
    "cut in the data": (lambda: npy(X)[:-1], "truncated"),
    "version 4": (lambda: b"\x93NUMPY\x04" + npy(X)[7:], "versions 1 to 3"),
    "objects": (lambda: npy(np.array([{}, None])), "pickled"),
    "pickle": (lambda: pickle.dumps(X), "pickle"),
    "npz": (npz, ".npz"),
    "structured": (lambda: npy(np.zeros(2, "f4,i4")), "structured"),
    "complex": (lambda: npy(X.astype("c8")), "'<c8' is not supported"),
    "bfloat16": (lambda: npy(X.astype(ml_dtypes.bfloat16)), "save it as .safetensors"),
    "two arrays": (lambda: npy(X) + npy(X), "several arrays"),
    "claims 4 GB": (lambda: raw_npy("(1000000000,)", ">f4"), "truncated"),
    "overflows": (lambda: raw_npy("(4294967296, 4294967296)"), "too large"),
    "negative size": (lambda: raw_npy("(-2,)"), "negative"),
    "rank 17": (lambda: raw_npy(str((1,) * 17)), "16"),
    "malformed": (lambda: raw_npy("(2, oops)"), "malformed"),
    "long header": (lambda: raw_npy(padding=2**16), "limit of 65536"),
    "header claims 4 GB": (lambda: b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "truncated"),
    "safetensors cut in the header": (lambda: entry()[:20], "truncated"),
    "safetensors cut in the data": (lambda: entry()[:-1], "truncated"),
    "safetensors header claims all": (lambda: b"\xff" * 8 + b"{}", "truncated"),
    "safetensors claims 4 GB": (
        lambda: entry(shape=[10**9], data_offsets=[0, 4 * 10**9]),
        "truncated",
    ),
    "safetensors offsets": (lambda: entry(data_offsets=[0, 4]), "data_offsets"),
    "safetensors negative size": (lambda: entry(shape=[-2]), "shape"),
    "safetensors float8": (lambda: entry(dtype="F8_E4M3"), "'F8_E4M3' is not supported"),
    "safetensors without tensors": (lambda: raw_safetensors("{}"), "holds no tensor"),
    "safetensors not JSON": (lambda: raw_safetensors("{oops"), "not valid JSON"),
    "safetensors deep": (lambda: raw_safetensors('{"x":' + "[" * 10**7), "nested too deeply"),
    "safetensors long list": (lambda: raw_safetensors('{"x":[' + "0," * 7 * 10**6), "long a list"),
    "safetensors long header": (lambda: raw_safetensors("{}" + " " * 2**24), "limit of 16777216"),
}


@pytest.mark.parametrize("name", GOOD_FILES)
def test_npy_variant_gives_the_same_result(cli, assert_same, name):
    Path(name).write_bytes(GOOD_FILES[name]())
    y, _ = sb.dropout(X, 0.5, seed=3)
    assert_same(cli.outputs(f"dropout --x '{name}' --p 0.5 --seed 3")["y"], y)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_zero_dimensional_and_empty_files(cli, assert_same, shape, dtype):
    np.save("x.npy", np.full(shape, 1.5, dtype))
    assert_same(cli.output("bucketize --x x.npy --boundaries 1,2"), np.ones(shape, np.int64))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_reads_alike_from_both_formats(cli, dtype):
    # Random bytes, since a byte-swapped float may look like a signalling NaN.
    noise = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 256, 2**15, np.uint8)
    array = noise.view(dtype).reshape(64, -1)
    np.save("a.npy", np.asfortranarray(array.byteswap().view(array.dtype.newbyteorder(">"))))
    save_file({"a": array}, "a.safetensors")
    assert cli.text("compare a.npy a.safetensors") == f"equal: {array.dtype} {list(array.shape)}\n"


def test_safetensors_with_metadata(cli, assert_same):
    x = X.astype(ml_dtypes.bfloat16)
    save_file({"x": x}, "X.SafeTensors", metadata={"format": "pt", "note": '\\"' + "[{," * 999})
    assert_same(cli.outputs("dropout --x X.SafeTensors --p 0 --seed 0")["y"], x)


def test_a_name_picks_one_of_several_tensors(cli, assert_same):
    save_file({"first": -X, "dense/kernel:0": X}, "a:b.safetensors")
    line = "dropout --p 0 --seed 0 --x a:b.safetensors"
    assert_same(cli.outputs(f"{line}:dense/kernel:0")["y"], X)
    assert "a:b.safetensors:NAME, with 'dense/kernel:0' or 'first'" in cli.error(line)
    assert "no tensor 'third'" in cli.error(f"{line}:third")


def test_one_of_very_many_tensors(cli):
    save_file({f"t{i}": np.int64([i]) for i in range(30000)}, "many.safetensors")
    assert cli.output("sequence-mask --x many.safetensors:t29999").shape == (1, 29999)


def test_shape_seed_and_attributes_may_be_files(cli, assert_same):
    np.save("shape.npy", np.int64([2, 3]))
    np.save("three.npy", np.int64(3))
    assert_same(cli.output("normal --shape shape.npy --seed three.npy"), sb.normal((2, 3), seed=3))
    assert cli.output("sequence-mask --x 1,2 --maxlen three.npy").shape == (2, 3)


def test_float64_is_rounded_where_the_framework_rounds_it(cli, assert_same):
    x = np.linspace(0, 1, 11)
    np.save("x.npy", x)
    y = cli.output("tfjs-dropout --x x.npy --rate 0.5 --seed 1")
    assert_same(y, sb.tfjs_dropout(x.astype("f4"), 0.5, seed=1))
    y = cli.output("boosted-trees-bucketize --float-values x.npy --bucket-boundaries x.npy")
    assert_same(y, sb.boosted_trees_bucketize([x.astype("f4")], [x.astype("f4")])[0])


@pytest.mark.parametrize(
    ("line", "dtype", "fix"),
    [
        ("bucketize --x x.npy --boundaries 1", "uint64", "int64"),
        ("tfjs-dropout --x x.npy --rate 0.5", "int32", "float32"),
        ("dropout --x x.npy --p 0.5 --seed 0", "int64", "float32"),
        ("normal --shape x.npy --seed 0", "int32", "int64"),
    ],
)
def test_another_dtype_is_refused_with_the_fix(cli, line, dtype, fix):
    np.save("x.npy", np.ones(3, dtype))
    assert f"got {dtype}. Convert it first, as with array.astype('{fix}')" in cli.error(line)


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file_is_named_without_a_large_allocation(cli, name):
    make, cause = BAD_FILES[name]
    Path("bad.bin").write_bytes(make())
    line = "dropout --x bad.bin --p 0.5 --seed 0 -o out.safetensors"
    message = cli.error(line)
    assert "bad.bin" in message
    assert cause in message
    assert cli.status_and_peak_mib(line)[1] < 64


@pytest.mark.parametrize("zipped", [True, False])
def test_pytorch_file_is_named(cli, zipped):
    torch = pytest.importorskip("torch")
    torch.save(torch.ones(3), "weights", _use_new_zipfile_serialization=zipped)
    assert ".pt file" in cli.error("dropout --x weights --p 0.5 --seed 0")


def compare(cli, first, second):
    np.save("a.npy", first)
    np.save("b.npy", second)
    result = cli.run("compare a.npy b.npy")
    assert result.stderr == ""
    return result.returncode, result.stdout.splitlines()


def test_compare_reports_count_first_and_distance(cli):
    other = X.copy()
    other.view(np.int32)[0, 2, 1] += 1
    other.view(np.int32)[1, 0, 0] -= 5
    other[1, 2, 3] = np.nan
    assert compare(cli, X, other) == (
        1,
        [
            "3 of 24 elements differ",
            f"first at [0, 2, 1]: {X[0, 2, 1]!s} against {other[0, 2, 1]!s}",
            "largest distance: 5 ulp, apart from 1 with NaN on one side",
            "largest error: 7.45e-08 absolute, 5.71e-07 relative",
        ],
    )


@pytest.mark.parametrize(
    ("first", "second", "status", "line"),
    [
        (np.float32([np.nan]), -np.float32([np.nan]), 0, "equal: float32 [1]"),
        (np.zeros((0, 2)), np.zeros((0, 2)), 0, "equal: float64 [0, 2]"),
        (np.float32(0.0), np.float32(-0.0), 1, "largest distance: 0 ulp"),
        (np.float64(5e-324), np.float64(-5e-324), 1, "largest distance: 2 ulp"),
        (np.int64(-(2**63)), np.int64(2**63 - 1), 1, f"largest distance: {2**64 - 1}"),
        (np.float32([1]), np.float64([1]), 1, "different: float32 [1] against float64 [1]"),
        (np.int8([1]), np.int8([[1]]), 1, "different: int8 [1] against int8 [1, 1]"),
    ],
)
def test_compare_corners(cli, first, second, status, line):
    returned, lines = compare(cli, first, second)
    assert returned == status and line in lines


def test_compare_pairs_tensors_by_name(cli):
    save_file({"x": X, "y": -X}, "a.safetensors")
    save_file({"x": X, "z": -X}, "b.safetensors")
    result = cli.run("compare a.safetensors b.safetensors")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "x: equal: float32 [2, 3, 4]",
        "y: only in a.safetensors",
        "z: only in b.safetensors",
    ]
    assert cli.text("compare a.safetensors:y b.safetensors:z").startswith("equal")
    assert "missing.npy" in cli.error("compare a.safetensors missing.npy")
