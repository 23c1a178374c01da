"""The subcommands and their arguments, against the Python functions."""

import hashlib

import numpy as np
import pytest

import samebits as sb

X = np.linspace(-3, 3, 35, dtype=np.float32).reshape(5, 7)
STREAM = {"seed": 7, "offset": 8, "gpu": "RTX 4090"}
OPTIONS = "--seed 7 --offset 8 --gpu 'RTX 4090'"
MASK = np.arange(100, 116, dtype=np.uint8)


def dropped(function, *arguments, **options):
    return dict(zip(("y", "mask"), function(*arguments, **options, **STREAM), strict=True))


# For each operator: its options, and its outputs by name.
CASES = {
    "StatelessNormal": (
        f"--shape 3,70000 --mean 0.1 --std 2.5 --dtype bfloat16 {OPTIONS}",
        lambda: {"y": sb.normal((3, 70000), 0.1, 2.5, dtype="bfloat16", **STREAM)},
    ),
    "StatelessUniform": (
        f"--shape 5,7 --low -1 --high 0.3 --dtype float64 {OPTIONS}",
        lambda: {"y": sb.uniform((5, 7), -1, 0.3, dtype="float64", **STREAM)},
    ),
    "StatelessRandint": (
        f"--shape 99 --low -5 --high 9007199254740993 {OPTIONS}",
        lambda: {"y": sb.randint((99,), -5, 2**53 + 1, **STREAM)},
    ),
    "StatelessBernoulli": (
        f"--shape 50,3 --p 0.25,0.5,0.75 {OPTIONS}",
        lambda: {"y": sb.bernoulli((50, 3), np.float32([0.25, 0.5, 0.75]), **STREAM)},
    ),
    "StatelessExponential": (
        f"--shape 99 --rate 0.3 --torch-version 2.16 {OPTIONS}",
        lambda: {"y": sb.exponential(99, 0.3, **STREAM, torch_version="2.16")},
    ),
    "StatelessLogNormal": (f"--shape 99 {OPTIONS}", lambda: {"y": sb.log_normal(99, **STREAM)}),
    "StatelessCauchy": (
        f"--shape 99 --sigma 2 {OPTIONS}",
        lambda: {"y": sb.cauchy(99, 0, 2, **STREAM)},
    ),
    "StatelessGeometric": (
        f"--shape 99 --p 0.3 --dtype int16 {OPTIONS}",
        lambda: {"y": sb.geometric(99, 0.3, **STREAM, dtype="int16")},
    ),
    "StatelessRreluSlope": (f"--shape 99 {OPTIONS}", lambda: {"y": sb.rrelu_slope(99, **STREAM)}),
    "StatelessPoisson": (
        f"--rate 1,2,30 {OPTIONS}",
        lambda: {"y": sb.poisson([1, 2, 30], **STREAM)},
    ),
    "StatelessStandardGamma": (
        f"--concentration 1,2,30 {OPTIONS}",
        lambda: {"y": sb.standard_gamma([1, 2, 30], **STREAM)},
    ),
    "StatelessDirichlet": (
        f"--concentration 1,2,30 {OPTIONS}",
        lambda: {"y": sb.dirichlet([1, 2, 30], **STREAM)},
    ),
    "StatelessBinomial": (
        f"--count 1,20,300 --prob 0.3 {OPTIONS}",
        lambda: {"y": sb.binomial([1, 20, 300], 0.3, **STREAM)},
    ),
    "StatelessMultinomial": (
        f"--weights '[[1, 2, 3], [4, 0, 6]]' --num-samples 9 --replacement {OPTIONS}",
        lambda: {"y": sb.multinomial([[1, 2, 3], [4, 0, 6]], 9, True, **STREAM)},
    ),
    "AttentionDropoutMask": (
        f"--shape 2,3,20,40 --p 0.1 --backend flash --region 1:,:,5: {OPTIONS}",
        lambda: {
            "mask": sb.attention_dropout_mask(
                (2, 3, 20, 40), 0.1, backend="flash", **STREAM, region=np.s_[1:, :, 5:]
            )
        },
    ),
    "StatelessRandperm": (
        f"--n 100 --dtype int32 {OPTIONS}",
        lambda: {"y": sb.randperm(100, dtype="int32", **STREAM)},
    ),
    "DropOutV3": (
        f"--x x.npy --p 0.3 --noise-shape 1,none {OPTIONS}",
        lambda: dropped(sb.dropout, X, 0.3, noise_shape=(1, None)),
    ),
    "InplaceDropout": (
        f"--x x.npy --p 0.3 --dim-order 1,0 {OPTIONS}",
        lambda: dropped(sb.inplace_dropout, X, 0.3, dim_order=(1, 0)),
    ),
    "FeatureDropout": (
        f"--x x.npy --p 0.3 --global-shape 9,7 --region 2:7 {OPTIONS}",
        lambda: dropped(sb.feature_dropout, X, 0.3, global_shape=(9, 7), region=np.s_[2:7]),
    ),
    "AlphaDropout": (f"--x x.npy --p 0.3 {OPTIONS}", lambda: dropped(sb.alpha_dropout, X, 0.3)),
    "FeatureAlphaDropout": (
        f"--x x.npy --p 0.3 {OPTIONS}",
        lambda: dropped(sb.feature_alpha_dropout, X, 0.3),
    ),
    "DropOutV3Grad": (
        "--grad-y x.npy --mask mask.npy --scale 2",
        lambda: {"grad_x": sb.dropout_backward(X, MASK, 0.5)},
    ),
    "TfjsDropout": (
        "--x x.npy --rate 0.3 --noise_shape null,1 --seed 12",
        lambda: {"y": sb.tfjs_dropout(X, 0.3, (None, 1), 12)},
    ),
    "TritonRand": ("--seed 7 --shape 99", lambda: {"y": sb.triton.rand(7, range(99))}),
    "TritonRandn": (
        "--seed -7 --shape 2,3 --start 4 --step -2",
        lambda: {"y": sb.triton.randn(-7, [[4, 2, 0], [-2, -4, -6]])},
    ),
    "TritonRandint": (
        "--seed 7 --offsets mask.npy",
        lambda: {"y": sb.triton.randint(7, MASK)},
    ),
    **{
        f"Triton{name.capitalize()}": (
            "--seed 7 --offsets 3,-1,2",
            lambda name=name: {
                f"y{k}": y for k, y in enumerate(getattr(sb.triton, name)(7, [3, -1, 2]))
            },
        )
        for name in ("rand4x", "randn4x", "randint4x")
    },
    "BoostedTreesBucketize": (
        "--float-values 1,2,3 4,5 --bucket-boundaries 1,2,2.5 4",
        lambda: {
            f"y.{i}": y
            for i, y in enumerate(
                sb.boosted_trees_bucketize([[1, 2, 3], [4, 5]], [[1, 2, 2.5], [4]])
            )
        },
    ),
    "Bucketize": (
        "--x x.npy --boundaries -3,0,3 --right --dtype int32",
        lambda: {"y": sb.bucketize(X, np.float32([-3, 0, 3]), right=True, dtype="int32")},
    ),
    "SequenceMask": (
        "--x 3,1,2 --max-len-tensor 5 --out-dtype bool",
        lambda: {"Y": sb.sequence_mask([3, 1, 2], 5, "bool")},
    ),
    **{
        f"Cpu{name}": (
            f"{options} --seed 7 --cpu arm --torch-version 2.12",
            lambda draw=draw: draw(sb.torch_cpu.Generator(7, "arm", "2.12")),
        )
        for name, options, draw in [
            ("Normal", "--shape 9,9 --region 2:4", lambda g: {"y": g.normal((9, 9))[2:4]}),
            ("StridedNormal", "--shape 99", lambda g: {"y": g.strided_normal(99)}),
            ("Uniform", "--shape 99 --high 3", lambda g: {"y": g.uniform(99, 0, 3)}),
            ("Randint", "--shape 99 --high 7", lambda g: {"y": g.randint(99, 0, 7)}),
            ("Bernoulli", "--shape 99 --p 0.3", lambda g: {"y": g.bernoulli(99, 0.3)}),
            ("Exponential", "--shape 99", lambda g: {"y": g.exponential(99)}),
            ("Multinomial", "--weights 1,2,3", lambda g: {"y": g.multinomial([1, 2, 3])}),
            (
                "Dropout",
                "--x x.npy --p 0.3",
                lambda g: dict(zip(("y", "mask"), g.dropout(X, 0.3), strict=True)),
            ),
            (
                "Randperm",
                "--n 99 --with-state",
                lambda g: {"y": g.randperm(99), "state": np.uint8(list(g.get_state()))},
            ),
        ]
    },
}


def test_main_job_equals_the_recording_from_a_gpu(cli):
    assert cli.text("normal --shape 16,4,32,32 --seed 0 --gpu A100 -o noise.npy") == ""
    noise = np.load("noise.npy")
    assert (noise.dtype, noise.shape) == (np.float32, (16, 4, 32, 32))
    digest = hashlib.sha256(noise.tobytes()).hexdigest()
    assert digest == "a5cdfa3e5d6a0446a9121cb911dc1e1b208b24471a248d3196d6b9ebad79123d"


@pytest.mark.parametrize("name", sb.ops.names())
def test_operator_equals_the_python_function_under_both_names(cli, assert_same, name):
    np.save("x.npy", X)
    np.save("mask.npy", MASK)
    options, compute = CASES[name]
    expected = compute()
    for subcommand in (sb.ops.schema(name).short_name, name):
        outputs = cli.outputs(f"{subcommand} {options}")
        assert outputs.keys() == expected.keys()
        for key, value in expected.items():
            assert_same(outputs[key], value)


@pytest.mark.parametrize(
    "line",
    [
        "normal --shape 16385",
        "StatelessNormal --shape 16385",
        "uniform --shape 16385",
        "dropout --x x.npy --p 0.5",
        "DropOutV3 --x x.npy --p 0.5",
        # The region is small, but the whole tensor decides.
        "normal --shape 100000000 --region :4",
        "normal --shape 100000000",
    ],
)
@pytest.mark.parametrize("output", ["", "-o out.safetensors"])
def test_no_gpu_is_assumed(cli, line, output):
    np.save("x.npy", np.ones(16385, np.float32))
    assert "gpu is needed" in cli.error(f"{line} --seed 0 {output}")


@pytest.mark.parametrize(
    "text",
    [
        "-1",
        "-0x10",
        "0XdeadBEEF",
        "9007199254740993",
        "-9223372036854775808",
        "18446744073709551615",
        "0xffffffffffffffff",
    ],
)
def test_seed(cli, assert_same, text):
    seed = int(text, 0)
    assert_same(cli.output(f"normal --shape 9 --seed {text}"), sb.normal((9,), seed=seed))
    np.save("x.npy", X)
    y, _ = sb.dropout(X, 0.5, seed=seed)
    assert_same(cli.outputs(f"dropout --x x.npy --p 0.5 --seed={text}")["y"], y)


@pytest.mark.parametrize(
    ("text", "seed"), [("42", 42), ("-1.5", -1.5), ('"42"', "42"), ("inf", "inf"), ("é😀", "é😀")]
)
def test_tfjs_seed_is_a_number_or_a_string(cli, assert_same, text, seed):
    np.save("x.npy", X)
    y = cli.output(f"tfjs-dropout --x x.npy --rate 0.5 --seed '{text}'")
    assert_same(y, sb.tfjs_dropout(X, 0.5, seed=seed))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("[1, 4, 6, 6]", (1, 4, 6, 6)),
        ("1x4x6x6", (1, 4, 6, 6)),
        (" 2 x 3 ", (2, 3)),
        ("2 3", (2, 3)),
        ("(3,)", (3,)),
        ("3", (3,)),
        ("0x4", (0, 4)),
        ("[]", ()),
    ],
)
def test_shape_literal(cli, text, shape):
    assert cli.output(f"normal --shape '{text}' --seed 0").shape == shape


@pytest.mark.parametrize("text", ["-0", "-.5", "0.1", "1e300", "5e-324", "-inf", "1" + "0" * 30])
def test_float_literal_keeps_its_value(cli, assert_same, text):
    # Seed 0 starts with a negative draw, so the sum is the mean even if that is -0.
    y = cli.output(f"normal --shape 1 --seed 0 --std 0 --mean {text} --dtype float64")
    assert_same(y, sb.normal((1,), float(text), 0.0, seed=0, dtype="float64"))
    assert y[0] == float(text)


def test_nested_literal(cli, assert_same):
    y = cli.outputs("dropout --x '[[-0, 1], (0x10, -inf)]' --p 0 --seed 0")["y"]
    assert_same(y, np.float32([[-0.0, 1], [16, -np.inf]]))


@pytest.mark.parametrize(
    "values",
    [
        "--float-values '[-1, 2, 3]' '[-0.5]' '[]'",
        "--float_values=[-1,2,3] -.5 ''",
        "--float-values -1,2,3 --float-values -inf --float-values=[]",
        "--float-values first.npy -.5, '()'",
    ],
)
def test_each_argument_of_a_list_is_one_tensor(cli, values):
    np.save("first.npy", [-1, 2, 3])
    outputs = cli.outputs(f"boosted-trees-bucketize {values} --bucket-boundaries [0,2,9] -.5,1 [1]")
    lists = {name: y.tolist() for name, y in outputs.items()}
    assert lists == {"y.0": [0, 1, 2], "y.1": [0], "y.2": []}


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("2:4,:,5:", np.s_[2:4, :, 5:]),
        ("[1:2, :3]", np.s_[1:2, :3]),
        ("-2:,:-1", np.s_[-2:, :-1]),
        ("3:99", np.s_[3:99]),
        ("3:3", np.s_[3:3]),
    ],
)
def test_region_is_that_part_of_the_whole(cli, assert_same, text, region):
    part = cli.output(f"normal --shape 5,6,7 --seed 0 --region '{text}'")
    assert_same(part, sb.normal((5, 6, 7), seed=0)[region])


def test_the_last_of_a_repeated_option_counts(cli, assert_same):
    assert_same(cli.output("normal --shape 9 --seed 0 --seed 1"), sb.normal((9,), seed=1))


@pytest.mark.parametrize("target", sb.cpu_targets())
def test_threads_and_cpu_target_change_nothing(cli, assert_same, target):
    y = cli.output(f"normal --shape 300000 --seed 0 --gpu T4 --threads 3 --cpu-target {target}")
    assert_same(y, sb.normal((300000,), seed=0, gpu="T4"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("normal --shape 4", "--seed is required"),
        ("normal --shape 4 --seed 0 --bogus 1", "'--bogus'"),
        ("normal --shape 2 3 --seed 0", "needs quotes"),
        ("normal --shape 4 --seed 18446744073709551616", "--seed: the integer"),
        ("normal --shape 4 --seed -9223372036854775809", "--seed: the integer"),
        ("normal --shape 4 --seed 1.5", "seed must be int64"),
        ("normal --shape 2,a --seed 0", "--shape: 'a' is not a number"),
        ("normal --shape 2x --seed 0", "a size must follow"),
        ("normal --shape [2,3 --seed 0", "not closed"),
        ("normal --shape 2,-1 --seed 0", "negative size"),
        ("normal --shape 4294967296,4294967296 --seed 0 --gpu A100", "too large"),
        (f"normal --shape {'1,' * 17} --seed 0", "16"),
        ("normal --shape 4 --seed 0 --mean 1e999", "does not fit in float64"),
        ("normal --shape 4 --seed 0 --std -1", "std"),
        ("normal --shape 100000000 --seed 0 --gpu A100 --std -1", "std"),
        ("normal --shape 4 --seed 0 --gpu A101", "unknown gpu"),
        ("normal --shape 4 --seed 0 --gpu H100", "H100 SXM"),
        ("normal --shape 4 --seed 0 --dtype int32", "dtype"),
        ("normal --shape 4 --seed 0 --torch-version 99.0", "99.0"),
        ("normal --shape 4 --seed 0 --region 1", "START:STOP"),
        ("normal --shape 4 --seed 0 --region ::2", "START:STOP"),
        ("normal --shape 4 --seed 0 --region :,:", "2 slices"),
        ("normal --shape 4 --seed 0 --cpu-target abacus", "abacus"),
        ("dropout --x 1,2 --p 1.5 --seed 0", "p must be in [0, 1], got 1.5"),
        ("dropout --x 1,2 --p nan --seed 0", "p must be in [0, 1]"),
        ("dropout --x 1,2 --p 0.5 --seed 0 --offset 3", "multiple of 4"),
        ("dropout --x [[1,2],[3]] --p 0.5 --seed 0", "rows must have one shape"),
        ("dropout --x missing.npy --p 0.5 --seed 0", "missing.npy: No such file"),
        ("dropout --x missing --p 0.5 --seed 0", "missing: No such file"),
        ("dropout --x 'two\nlines.npy' --p 0.5 --seed 0", "No such file"),
        ("dropout --x . --p 0.5 --seed 0", "not a regular file"),
        ("tfjs-dropout --x 1,2 --rate 1", "rate"),
        ("bucketize --x 1 --boundaries 2,1", "position 1"),
        ("boosted-trees-bucketize --float-values 1 2 --bucket-boundaries 1 1,nan", "position 1"),
        ("boosted-trees-bucketize --float-values 1 2 --bucket-boundaries 1", "num_features"),
        ("sequence-mask --x 3 --maxlen 0", "maxlen"),
        ("sequence-mask --x 3 --maxlen 18446744073709551615", "--maxlen: a value must fit"),
        ("sequence-mask --x 1e300", "1e+300 at position 0"),
    ],
)
def test_error_names_its_cause_and_writes_nothing(cli, line, cause):
    assert cause in cli.error(f"{line} -o out.safetensors")


def test_subcommand_is_needed_and_must_exist(cli):
    assert "a subcommand is needed" in cli.error("")
    assert "no subcommand 'bogus'" in cli.error("bogus --shape 3")


def test_help_shows_defaults_but_none_for_the_gpu(cli):
    text = cli.text("normal --help")
    assert "Default: 1." in text
    assert "Default: float32." in text
    assert "H20" not in text


def test_listings(cli):
    names = sb.ops.names()
    listed = [line.split()[:2] for line in cli.text("ops").splitlines()]
    assert listed == [[sb.ops.schema(name).short_name, name] for name in names]
    reference = cli.text("ops --markdown").splitlines()
    assert [line[3:] for line in reference if line.startswith("## ")] == names
    gpus = [line.split() for line in cli.text("gpus").splitlines()[1:]]
    assert len(gpus) == len(sb.gpus())
    assert ["A100", "108", "2048", "221184", "8.0"] in gpus
    assert cli.text("--version") == f"{sb.__version__}\n"
    assert f"version: {sb.__version__}\n" in cli.text("info")
