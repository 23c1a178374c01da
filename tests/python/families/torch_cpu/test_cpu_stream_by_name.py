"""`ops.run` with a generator of the CPU's stream."""

import numpy as np
import pytest
from support import assert_same_bits, ramp

import samebits as sb

CALLS = {
    "normal": {"shape": [3, 40], "mean": ramp([40]), "std": 2.0},
    "strided_normal": {"shape": [3, 40], "mean": ramp([40]), "std": abs(ramp([3, 1]))},
    "uniform": {"shape": [50], "low": -1.0, "high": 1.0},
    "randint": {"shape": [50], "low": 0, "high": 9},
    "bernoulli": {"shape": [50], "p": 0.5},
    "randperm": {"n": 50},
    "dropout": {"x": ramp([50]), "p": 0.5},
    "exponential": {"shape": [50], "rate": 2.0},
    "multinomial": {"weights": abs(ramp([9, 5])), "num_samples": 1},
}


@pytest.mark.parametrize("function", CALLS)
def test_it_draws_and_advances_as_the_method_does(function):
    by_name, by_method = (sb.torch_cpu.Generator(3, "arm", "2.16") for _ in range(2))
    name = "cpu-" + function.replace("_", "-")
    for _ in range(2):
        outputs = sb.ops.run(name, CALLS[function], {"with_state": True}, generator=by_name)
        expected = getattr(by_method, function)(**CALLS[function])
        assert_same_bits(outputs["y"], expected[0] if function == "dropout" else expected)
        assert outputs["state"].tobytes() == by_name.get_state() == by_method.get_state()


def test_strided_normal_takes_a_tensor_mean_by_name_and_as_a_method():
    inputs = CALLS["strided_normal"]
    by_name = sb.ops.run("cpu-strided-normal", inputs | {"seed": 3})["y"]
    assert_same_bits(sb.torch_cpu.Generator(3).strided_normal(**inputs), by_name)


def test_a_generator_of_the_other_stream():
    with pytest.raises(ValueError, match="must be of the CPU stream, got one of the CUDA"):
        sb.ops.run("cpu-normal", CALLS["normal"], generator=sb.Generator(0))
    with pytest.raises(ValueError, match="must be of the CUDA stream, got one of the CPU"):
        sb.ops.run("normal", CALLS["normal"], generator=sb.torch_cpu.Generator(0))
    with pytest.raises(TypeError, match=r"samebits\.Generator, got numpy\.random\..*Generator"):
        sb.ops.run("normal", CALLS["normal"], generator=np.random.default_rng())


@pytest.mark.parametrize(
    ("inputs", "attrs"),
    [
        ({"seed": 1}, {}),
        ({"state": np.zeros(5056, "u1")}, {}),
        ({}, {"cpu": "arm"}),
        ({}, {"torch_version": "2.6"}),
    ],
)
def test_what_the_generator_has_is_left_out(inputs, attrs):
    (name,) = inputs | attrs
    with pytest.raises(ValueError, match=f"{name} must be left out"):
        sb.ops.run(
            "cpu-normal", CALLS["normal"] | inputs, attrs, generator=sb.torch_cpu.Generator(0)
        )
