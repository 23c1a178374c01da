"""compare: its measures, and each diagnosis where it must fire and where it must not."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from support import full_disk
from test_identify import usual_emulator

import samebits as sb

# No quick search finds this seed, so only the patterns can explain its tensors.
SECRET = 0x123456789ABCDEF
SHAPE = (2, 3, 8, 5)
X = sb.normal(SHAPE, seed=SECRET)
KNOWN = sb.normal(99, seed=5)
OTHER = np.random.default_rng(0).standard_normal(300_000, "f4")


def on(gpu, count=300_000, seed=SECRET):
    return sb.normal(count, seed=seed, gpu=gpu)


def changed(x, index, values):
    x = x.copy()
    x[index] = values
    return x


def channels_last(x):
    return x.reshape(2, 8, 5, 3).transpose(0, 3, 1, 2)


def cpu(seed, machine="x86"):
    return sb.torch_cpu.Generator(seed, machine)


@pytest.mark.parametrize(
    ("pair", "diagnosis", "words"),
    [
        (lambda: (on("A100", 65_536, 0), usual_emulator(65_536, 0)), "last_bits", "last bits"),
        (lambda: (cpu(1).normal(9999), cpu(1, "arm").normal(9999)), "last_bits", "last bits"),
        (lambda: (X, changed(X, (0, 0, 0, 0), X.flat[0] + 0.01)), None, ""),
        (lambda: (X, X * np.float32(1.001)), None, ""),
        (lambda: (changed(X, 0, 1e30), changed(-X, 0, 1e30)), None, ""),
        (lambda: (np.arange(9) + 2**60, np.arange(9) + 2**60 + 1), None, ""),
        (lambda: (X, X.round(4)), "rounding", "second is the first rounded to 4 decimals"),
        (lambda: (KNOWN.round(4), KNOWN), "rounding", "first is the second rounded to 4 decimals"),
        (lambda: (KNOWN, KNOWN + np.float32(1e-4)), "rounding", "seed 5 at offset 0, to within"),
        (lambda: (changed(X, 0, np.inf), changed(X, 0, -np.inf)), None, ""),
        (lambda: (np.float32([np.inf]), np.float32([-np.inf])), None, ""),
        (lambda: (np.float32([np.inf, 1.1]), np.float32([3e38, 1.1])), None, ""),
        # A mask's large value does not make the other differences small.
        (lambda: (changed(X, np.s_[:, :2], -1e9), changed(-X, np.s_[:, :2], -1e9)), None, ""),
        (
            lambda: (on("T4", seed=1), on("A100", seed=1)),
            "cards",
            "40960, .* first has 40960 .*T4.* 221184 .*A100",
        ),
        (
            lambda: (on("A100", seed=1), on("T4", seed=1)),
            "cards",
            "first has 221184 .*A100.* second 40960 .*T4",
        ),
        (
            lambda: (on("A100", 99_999, 1), on("T4", 99_999, 1)),
            "cards",
            "at least 99999 .* 40960 .*T4",
        ),
        (
            lambda: (on("A100", 900_000, 1), usual_emulator(900_000, 1)),
            "cards",
            "^within .* of its own",
        ),
        (
            lambda: (on("T4"), on("A100")),
            "prefix",
            "40960, .* first had 40960 .*T4.* 221184 .*A100.* No seed",
        ),
        (
            lambda: (on("A100", 99_999), on("T4", 99_999)),
            "prefix",
            "^equal up to index 40960, [^.]*$",
        ),
        (
            lambda: (on("T4", 99_999), changed(on("T4", 99_999), np.s_[40960:], 0)),
            "prefix",
            "40960, [^.]*$",
        ),
        (
            lambda: (on("T4"), changed(on("T4"), np.s_[50_000:], OTHER[50_000:])),
            "prefix",
            "50000, [^.]*$",
        ),
        (lambda: (on("T4", 99_999), changed(on("T4", 99_999), 40960, 9)), None, ""),
        (lambda: (X, X.transpose(0, 2, 3, 1)), "axes", r"first.transpose\(0, 2, 3, 1\)"),
        (lambda: (X, (X * np.float32(1.0001)).reshape(6, 40)), "shape", "^nearly the same values"),
        (lambda: (X[0, 0, :5], X[0, 0, :5].T), "axes", r"first.transpose\(1, 0\)"),
        (lambda: (X, channels_last(X)), "axes", "second was filled .* channels_last"),
        (lambda: (channels_last(X), X), "axes", "first was filled .* channels_last"),
        (lambda: (X, X[..., ::-1]), None, ""),
        (lambda: (X, changed(X, (1, 2, 7, 4), 9).transpose(0, 2, 3, 1)), None, ""),
        (lambda: (X, X.reshape(6, 40)), "shape", "another shape"),
        (lambda: (X, -X.reshape(6, 40)), None, ""),
        (lambda: (X, X.astype("bfloat16")), "dtype", "second is the first rounded to bfloat16"),
        (lambda: (X.astype("f2").astype("f4"), X), "dtype", "first is .* rounded to float16"),
        (lambda: (X, X.astype("f8")), "dtype", "as float32 and as float64"),
        (lambda: (X, changed(X, 0, 9).astype("f2")), None, ""),
        (
            lambda: (sb.normal(99, seed=5), sb.normal(99, seed=5, offset=1_000_000)),
            "offset",
            "seed 5 at offset 0, and the second is at offset 1000000",
        ),
        (
            lambda: (cpu(SECRET).skip(77).uniform(999), cpu(SECRET).uniform(999)),
            "offset",
            "first begins at element 77 of the second",
        ),
        (
            lambda: (on("1x256", 9999), sb.normal(9999, seed=SECRET, offset=4, gpu="1x256")),
            "offset",
            "second begins at element 1024",
        ),
        (lambda: (sb.normal(99, seed=5), sb.normal(99, seed=6)), "draw", "seed 5 .* seed 6"),
        (lambda: (sb.normal(99, seed=5), cpu(5).normal(99)), "draw", "on CUDA .* on the CPU"),
        (lambda: (sb.normal(99, seed=5), OTHER[:99]), None, ""),
        (lambda: (np.zeros(99), changed(np.zeros(99), 98, 1)), None, ""),
    ],
)
def test_diagnoses(pair, diagnosis, words):
    result = sb.compare(*pair())
    assert not result and result.diagnosis == diagnosis, result
    assert re.search(words, result.explanation or "")
    assert (f"diagnosis: {result.explanation}" in str(result)) == bool(diagnosis)


@pytest.mark.parametrize("seed", [0, SECRET])
@pytest.mark.parametrize(
    "port",
    [
        lambda batch, seed: np.stack([cpu(seed + i).normal(batch.shape[1:]) for i in range(4)]),
        lambda batch, seed: batch[[0, 0, 0, 0]],
        lambda batch, seed: batch[[0, 2, 2, 3]],
        lambda batch, seed: batch[[0, 2, 1, 3]],
        lambda batch, seed: changed(batch, np.s_[1:], batch[1:] * 2),
    ],
    ids=["a seed for each image", "one sample", "a repeated sample", "shuffled", "a scaled tail"],
)
def test_a_sample_as_large_as_a_card_is_no_card(port, seed):
    batch = cpu(seed).normal((4, 4, 64, 64))
    result = sb.compare(batch, port(batch, seed))
    assert result.diagnosis == "prefix" and "two cards" not in str(result)
    assert result.explanation.startswith("equal up to index 16384, and ")


@pytest.mark.parametrize(
    ("integer", "dtype"), [(2**53 + 1, "i8"), (-(2**53) - 1, "i8"), (2**63 + 1, "u8")]
)
def test_an_integer_is_not_the_float_that_it_rounds_to(integer, dtype):
    exact, rounded = np.array([integer], dtype), np.float64([integer])
    result = sb.compare(exact, rounded, atol=0)
    assert (result.passed, result.differing, result.absolute) == (False, 1, 1)
    assert result.diagnosis is None and sb.compare(exact, rounded, atol=1)


def test_zeros_of_two_signs_differ_in_any_dtypes():
    result = sb.compare(np.float32([1, -0.0]), np.float64([1, 0]))
    assert result.differing == 1 and result.diagnosis != "dtype"


def test_the_measures():
    a = np.float32([1, 2, np.nan, np.nan, 0, 4])
    b = np.float32([1, 2.5, np.nan, 3, 1e-45, 4])
    result = sb.compare(a.reshape(2, 3), b.reshape(2, 3))
    assert (result.elements, result.differing, result.one_sided_nans) == (6, 3, 1)
    assert (result.first, result.ulps, result.absolute, result.relative) == ((0, 1), 2**21, 0.5, 1)
    assert "largest error: 0.5 absolute, 1 relative" in str(result)
    assert (
        sb.compare(a, a[::-1].copy()[::-1]).equal and str(sb.compare(a, a)) == "equal: float32 [6]"
    )


@pytest.mark.parametrize("tolerance", [{"atol": 1e-3}, {"rtol": 1e-3}, {"atol": 0, "rtol": 0}])
def test_a_tolerance_is_numpys(tolerance):
    specials = [0, -0.0, 1, 1.0005, 1.01, 1e-4, np.inf, -np.inf, np.nan]
    for x in specials:
        for y in specials:
            expected = np.isclose(x, y, **{"atol": 0, "rtol": 0, **tolerance}, equal_nan=True)
            assert sb.compare([float(x)], [float(y)], **tolerance).passed == expected, (x, y)
    assert sb.compare(X, X.astype("f2"), rtol=1e-3, atol=1e-6)
    with pytest.raises(ValueError, match="compare: atol must be at least 0, got -1"):
        sb.compare(X, X, atol=-1)


def test_a_plot_shows_where_and_keeps_text_as_text(tmp_path):
    title = "<script>&amp; 雑音 \x01\ud800"
    sb.compare(OTHER, changed(OTHER, np.s_[150_000:], 0)).plot(tmp_path / "a.svg", title)
    image = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert image.find("{*}text").text == "<script>&amp; 雑音 ????"
    background, *_ = (r for r in image.findall("{*}rect") if r.get("fill") == "#f1f1f1")
    starts = [int(r.get("x")) for r in image.findall("{*}rect") if r.get("fill") == "#2b6cb0"]
    middle = int(background.get("x")) + int(background.get("width")) / 2
    assert len(starts) == 129 and abs(min(starts) - middle) <= 4
    with pytest.raises(ValueError, match=r"must end in \.svg"):
        sb.compare(X, X).plot(tmp_path / "a.png")


def test_a_plot_on_a_full_disk_keeps_the_old_one(tmp_path):
    path = tmp_path / "a.svg"
    path.write_text("old")
    result = sb.compare(X, -X)
    with full_disk(), pytest.raises(OSError, match=r"a\.svg"):
        result.plot(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_plot_follows_a_link_only_to_an_image(tmp_path):
    for name in ("real.svg", "train.py"):
        (tmp_path / name).write_text("old")
        (tmp_path / name).chmod(0o640)
        (tmp_path / f"to-{name}.svg").symlink_to(name)
    sb.compare(X, -X).plot(tmp_path / "to-real.svg.svg")
    assert ElementTree.parse(tmp_path / "real.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "real.svg").stat().st_mode & 0o777 == 0o640
    with pytest.raises(ValueError, match=r"is a link to .*train\.py"):
        sb.compare(X, -X).plot(tmp_path / "to-train.py.svg")
    assert (tmp_path / "train.py").read_text() == "old"
