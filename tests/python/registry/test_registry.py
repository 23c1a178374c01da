import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLOATS, assert_same_bits, ramp

import samebits as sb
from samebits.ops import TensorInfo

STREAM = {"seed": 2**64 - 2, "offset": 8}


def examples(shape, dtype):
    """For each operator: its inputs, its attributes, and what the typed function gives."""
    x, x32, fill = ramp(shape, dtype), ramp(shape), {"shape": shape, **STREAM}
    noise = [1, *shape[1:]]
    y, mask = sb.dropout(x, 0.25, **STREAM, noise_shape=noise)
    columns, limits = [x32.ravel(), x32.ravel()[:2]], [[-7.5, 0], [1]]
    typed, weights = {"dtype": dtype}, abs(ramp((2 * shape[0], 4), dtype))
    table = {
        "StatelessNormal": (
            {**fill, "mean": 0.1, "std": [0.3]},
            typed,
            [sb.normal(shape, 0.1, [0.3], **STREAM, **typed)],
        ),
        "StatelessUniform": (
            {**fill, "low": 1, "high": 2.5},
            typed,
            [sb.uniform(shape, 1, 2.5, **STREAM, **typed)],
        ),
        "StatelessRandint": (
            {**fill, "low": -3, "high": 9},
            {},
            [sb.randint(shape, -3, 9, **STREAM)],
        ),
        "StatelessBernoulli": ({**fill, "p": 0.3}, {}, [sb.bernoulli(shape, 0.3, **STREAM)]),
        **{
            name: ({**fill, **values}, {}, [function(shape, **values, **STREAM)])
            for name, function, values in [
                ("StatelessExponential", sb.exponential, {"rate": 2}),
                ("StatelessLogNormal", sb.log_normal, {"mean": 0.1, "std": 3}),
                ("StatelessCauchy", sb.cauchy, {"median": 0.1, "sigma": 3}),
                ("StatelessGeometric", sb.geometric, {"p": 0.1}),
                ("StatelessRreluSlope", sb.rrelu_slope, {"lower": 0.1, "upper": 3}),
            ]
        },
        "StatelessPoisson": ({"rate": abs(x), **STREAM}, {}, [sb.poisson(abs(x), **STREAM)]),
        "StatelessStandardGamma": (
            {"concentration": x32 + 9, **STREAM},
            {},
            [sb.standard_gamma(x32 + 9, **STREAM)],
        ),
        "StatelessDirichlet": (
            {"concentration": x32 + 9, **STREAM},
            {},
            [sb.dirichlet(x32 + 9, **STREAM)],
        ),
        "StatelessBinomial": (
            {"count": np.float32([40]), "prob": abs(x32) / 9, **STREAM},
            {},
            [sb.binomial(np.float32([40]), abs(x32) / 9, **STREAM)],
        ),
        "StatelessMultinomial": (
            {"weights": weights, "num_samples": 4, **STREAM},
            {"replacement": True},
            [sb.multinomial(weights, 4, True, **STREAM)],
        ),
        "AttentionDropoutMask": (
            {"shape": [2, 3, 4, x.size], "p": 0.3, **STREAM},
            {"backend": "flash"},
            [sb.attention_dropout_mask([2, 3, 4, x.size], 0.3, backend="flash", **STREAM)],
        ),
        "StatelessRandperm": ({"n": x.size, **STREAM}, {}, [sb.randperm(x.size, **STREAM)]),
        "DropOutV3": (
            {
                "x": x,
                "noise_shape": noise,
                "p": np.float16([0.25]),
                "seed": np.int32(-2),
                "offset": [0, 8],
            },
            {},
            [y, mask],
        ),
        **{
            name: ({"x": x[None], "p": 0.25, **STREAM}, {}, typed_dropout(x[None], 0.25, **STREAM))
            for name, typed_dropout in [
                ("InplaceDropout", sb.inplace_dropout),
                ("FeatureDropout", sb.feature_dropout),
                ("AlphaDropout", sb.alpha_dropout),
                ("FeatureAlphaDropout", sb.feature_alpha_dropout),
            ]
        },
        "DropOutV3Grad": (
            {"grad_y": x, "mask": mask, "noise_shape": noise, "scale": 1 / 0.75},
            {},
            [sb.dropout_backward(x, mask, 0.25, noise_shape=noise)],
        ),
        "TfjsDropout": (
            {"x": x32},
            {"rate": 0.5, "noise_shape": [2, *noise], "seed": "s"},
            [sb.tfjs_dropout(x32, 0.5, [2, *noise], "s")],
        ),
        "BoostedTreesBucketize": (
            {"float_values": columns, "bucket_boundaries": limits},
            {"num_features": 2},
            sb.boosted_trees_bucketize(columns, limits),
        ),
        "Bucketize": (
            {"x": x32, "boundaries": [-7.75]},
            {"right": True, "out_dtype": "int32"},
            [sb.bucketize(x32, [-7.75], right=True, dtype="int32")],
        ),
        "SequenceMask": ({"X": -x32}, {"out_dtype": dtype}, [sb.sequence_mask(-x32, dtype=dtype)]),
    }
    for name, method, values, attrs in [
        ("Normal", "normal", {"shape": shape, "mean": 0.1, "std": [0.3]}, typed),
        ("StridedNormal", "strided_normal", {"shape": shape, "mean": 0.1, "std": 0.3}, typed),
        ("Uniform", "uniform", {"shape": shape, "low": 1, "high": 2.5}, typed),
        ("Randint", "randint", {"shape": shape, "low": -3, "high": 9}, {}),
        ("Bernoulli", "bernoulli", {"shape": shape, "p": 0.3}, {}),
        ("Exponential", "exponential", {"shape": shape, "rate": 2}, typed),
        ("Randperm", "randperm", {"n": x.size}, {}),
        ("Multinomial", "multinomial", {"weights": weights, "num_samples": 1}, {}),
        ("Dropout", "dropout", {"x": x, "p": 0.25, "noise_shape": noise}, {}),
    ]:
        g = sb.torch_cpu.Generator(5, "arm")
        result = getattr(g, method)(**values, **attrs)
        results = [*(result if method == "dropout" else [result]), np.uint8(list(g.get_state()))]
        attrs = {**attrs, "cpu": "arm", "with_state": True}
        table[f"Cpu{name}"] = ({**values, "seed": 5}, attrs, results)
    offsets = np.arange(x.size, dtype="int32").reshape(shape) - 2
    for name in sb.triton.__all__:
        result = getattr(sb.triton, name)(-5, offsets)
        results = list(result) if name.endswith("4x") else [result]
        table[f"Triton{name.capitalize()}"] = ({"seed": -5, "offsets": offsets}, {}, results)
    return table


def flat(outputs):
    return [
        item
        for value in outputs.values()
        for item in (value if isinstance(value, list) else [value])
    ]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=3), st.sampled_from(FLOATS))
def test_by_name_inference_and_the_typed_function_agree(shape, dtype):
    table = examples(shape, dtype)
    assert sorted(table) == sorted(sb.ops.names())
    for name, (inputs, attrs, expected) in table.items():
        outputs = sb.ops.run(name, inputs, attrs)
        assert list(outputs) == [port.name for port in sb.ops.schema(name).outputs]
        inferred = flat(sb.ops.infer(name, inputs, attrs))
        for y, info, typed in zip(flat(outputs), inferred, expected, strict=True):
            assert_same_bits(y, typed)
            assert info == (y.shape, y.dtype.name)


@pytest.mark.parametrize("name", sb.ops.names())
def test_by_name_takes_out_and_a_generator(name):
    inputs, attrs, expected = examples([3, 5], "float32")[name]
    schema = sb.ops.schema(name)
    port = schema.outputs[0]
    dynamic = port.arity == "dynamic"
    arrays = [np.empty((*y.shape, 2), y.dtype)[..., 0] for y in expected[: None if dynamic else 1]]
    options = {} if port.name == "mask" else {"out": {port.name: arrays if dynamic else arrays[0]}}
    if "offset" in inputs:
        options["generator"] = sb.Generator(**STREAM)
        inputs = {key: value for key, value in inputs.items() if key not in STREAM}
    outputs = flat(sb.ops.run(name, inputs, attrs, **options))
    for y, typed in zip(outputs, expected, strict=True):
        assert_same_bits(y, typed)
    assert "out" not in options or all(y is out for y, out in zip(outputs, arrays, strict=False))
    assert "generator" not in options or options["generator"].offset > STREAM["offset"]


def test_by_name_takes_a_region():
    region, shape = np.s_[..., 2:4], (3, 4, 5)
    y = sb.ops.run("uniform", {"shape": shape, "low": 0, "high": 1, **STREAM}, region=region)["y"]
    assert_same_bits(y, sb.uniform(shape, **STREAM)[region])
    x = ramp(shape)
    inputs = {"x": x[region], "p": 0.5, "seed": 1, "offset": [0, 0]}
    layout = {"dim_order": [2, 0, 1], "storage_offset": 2}
    outputs = sb.ops.run("dropout", inputs, {"global_shape": shape, **layout}, region=region)
    assert_same_bits(outputs["y"], sb.dropout(x, 0.5, seed=1, **layout)[0][region])
    inputs["noise_shape"] = [1, 4, 5]
    outputs = sb.ops.run("dropout", inputs, {"global_shape": shape}, region=region)
    assert_same_bits(outputs["y"], sb.dropout(x, 0.5, seed=1, noise_shape=[1, 4, 5])[0][region])
    assert sb.ops.infer("dropout", inputs, {"global_shape": shape})["mask"].shape == (16,)


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("StatelessNormal", {"generator": sb.Generator(0)}, ValueError, "seed must be left out"),
        (
            "StatelessNormal",
            {"generator": 3},
            TypeError,
            "such as a samebits.Generator, got builtins.int",
        ),
        ("Bucketize", {"generator": sb.Generator(0)}, ValueError, "generator does not apply"),
        ("Bucketize", {"region": np.s_[:1]}, ValueError, "region does not apply"),
        ("Bucketize", {"out": {"z": np.ones(1)}}, ValueError, "no output 'z'; expected y"),
        ("Bucketize", {"out": np.ones(1)}, TypeError, "out must be a dict"),
        ("DropOutV3", {"out": {"mask": np.ones(16, "u1")}}, ValueError, "not apply to mask"),
    ],
)
def test_bad_options_by_name(name, options, error, message):
    inputs, attrs, _ = examples([3, 5], "float32")[name]
    with pytest.raises(error, match=message):
        sb.ops.run(name, inputs, attrs, **options)


ONE = TensorInfo((), "int64")
NORMAL = {"seed": ONE, "offset": ONE, "mean": 0.0, "std": TensorInfo((-1,), "float16")}
DROPOUT = {"p": TensorInfo((1,), "float32"), "seed": ONE, "offset": TensorInfo((2,), "int64")}
BATCH = TensorInfo((-1, 200), "float32")


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "shapes"),
    [
        ("normal", {**NORMAL, "shape": [2, 3]}, {}, [(2, 3)]),
        ("normal", {**NORMAL, "shape": TensorInfo((3,), "int64")}, {}, [(-1, -1, -1)]),
        ("normal", {**NORMAL, "shape": TensorInfo((-1,), "int64")}, {}, [None]),
        ("randperm", {"n": ONE, "seed": ONE, "offset": ONE}, {}, [(-1,)]),
        ("dropout", {**DROPOUT, "x": BATCH}, {}, [(-1, 200), (-1,)]),
        ("dropout", {**DROPOUT, "x": BATCH, "noise_shape": [1, None]}, {}, [(-1, 200), (32,)]),
        ("dropout", {**DROPOUT, "x": TensorInfo(None, "float16")}, {}, [None, (-1,)]),
        ("tfjs-dropout", {"x": BATCH}, {"rate": 0.5, "noise_shape": [4, 7, 1]}, [(4, 7, 200)]),
        ("tfjs-dropout", {"x": BATCH}, {"rate": 0.5, "noise_shape": [1, 1]}, [(-1, 200)]),
        ("bucketize", {"x": BATCH, "boundaries": TensorInfo((-1,), "float32")}, {}, [(-1, 200)]),
        ("sequence-mask", {"X": BATCH}, {}, [(-1, 200, -1)]),
        ("sequence-mask", {"X": BATCH}, {"maxlen": 5}, [(-1, 200, 5)]),
        ("sequence-mask", {"X": BATCH, "MaxLenTensor": ONE}, {"maxlen": 5}, [(-1, 200, -1)]),
        ("sequence-mask", {"X": BATCH, "MaxLenTensor": 9}, {"maxlen": 5}, [(-1, 200, 9)]),
    ],
)
def test_unknown_sizes_pass_through(name, inputs, attrs, shapes):
    assert [info.shape for info in flat(sb.ops.infer(name, inputs, attrs))] == shapes


def test_only_two_operators_assume_a_gpu():
    fill = {"shape": [400_000], "seed": 1, "offset": 0}
    y = sb.ops.run("StatelessNormal", {**fill, "mean": 0, "std": 1})["y"]
    assert_same_bits(y, sb.normal(400_000, seed=1, gpu="78x2048"))
    x = np.ones(700_000, np.float32)
    outputs = sb.ops.run("DropOutV3", {"x": x, "p": 0.5, "seed": 1, "offset": [0, 0]})
    assert_same_bits(outputs["mask"], sb.dropout(x, 0.5, seed=1, gpu="78x2048")[1])
    with pytest.raises(ValueError, match="StatelessUniform: gpu is needed"):
        sb.ops.run("StatelessUniform", {**fill, "low": 0, "high": 1})


def test_an_offset_is_unsigned():
    x = np.ones(99, np.float32)
    outputs = sb.ops.run("DropOutV3", {"x": x, "p": 0.5, "seed": 1, "offset": [0, 2**63 + 4]})
    assert_same_bits(outputs["y"], sb.dropout(x, 0.5, seed=1, offset=2**63 + 4)[0])


def test_a_schema():
    schema = sb.ops.schema("dropout")
    assert schema.name == "DropOutV3"
    assert [port.name for port in schema.inputs] == ["x", "noise_shape", "p", "seed", "offset"]
    assert schema.inputs[1].arity == "optional"
    assert schema.types[schema.inputs[3].type] == ("int32", "int64")
    assert {a.name: a.default for a in schema.attributes} == {
        "gpu": "H20",
        "torch_version": "2.10",
        "global_shape": None,
        "dim_order": None,
        "storage_offset": 0,
    }


X = {"x": [1.0], "p": 0.5, "seed": 0, "offset": [0, 0]}
FEATURES = {"float_values": [[1.0]], "bucket_boundaries": [[1.0]]}
FILL = {"shape": [2], "seed": 0, "offset": 0}


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "error", "message"),
    [
        ("Nope", {}, {}, ValueError, "no operator 'Nope'.*StatelessNormal"),
        ("DropOutV3", {**X, "q": 1}, {}, ValueError, "no input 'q'; expected x, noise_shape"),
        ("DropOutV3", X, {"card": "T4"}, ValueError, "no attribute 'card'"),
        ("DropOutV3", {**X, "p": None}, {}, ValueError, "DropOutV3: input p is required"),
        ("DropOutV3", {**X, "p": [0.1, 0.2]}, {}, ValueError, "p must have one element"),
        (
            "DropOutV3",
            {**X, "offset": [4, 0]},
            {},
            ValueError,
            r"offset must be \[0, k\], got \[4, 0\]",
        ),
        ("DropOutV3", {**X, "offset": [0, 2]}, {}, ValueError, "multiple of 4, got 2"),
        ("DropOutV3", {**X, "x": 1.0}, {}, ValueError, "x must have rank 1 to 8"),
        (
            "DropOutV3",
            {**X, "seed": 0.5},
            {},
            TypeError,
            "seed must be int32 or int64, got float64",
        ),
        ("DropOutV3", X, {"torch_version": 2.1}, TypeError, "torch_version must be a string"),
        ("TfjsDropout", {"x": [1.0]}, {}, ValueError, "attribute rate is required"),
        (
            "BoostedTreesBucketize",
            FEATURES,
            {"num_features": 2},
            ValueError,
            "num_features is 2, but",
        ),
        (
            "SequenceMask",
            {"X": [1], "MaxLenTensor": -1},
            {},
            ValueError,
            "MaxLenTensor must be from 1",
        ),
        ("SequenceMask", {"X": [1]}, {"out_dtype": "uint32"}, TypeError, "out_dtype must be bool"),
        ("randint", {**FILL, "low": 2**63, "high": 0}, {}, ValueError, "low must fit in int64"),
        (
            "normal",
            {**FILL, "shape": [-1], "mean": 0, "std": 1},
            {},
            ValueError,
            "no negative size",
        ),
    ],
)
def test_bad_calls_by_name(name, inputs, attrs, error, message):
    with pytest.raises(error, match=message):
        sb.ops.run(name, inputs, attrs)
