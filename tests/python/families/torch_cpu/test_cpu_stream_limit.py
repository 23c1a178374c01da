"""The CPU's stream is serial, so a call may pass over only so much of it."""

import pytest
from support import run_python

HUGE = "(10**6, 10**6)"
CORNER = "region=np.s_[-1:, -1:]"
CALLS = [
    *(
        f"g.{name}({HUGE}, {CORNER})"
        for name in ("normal", "strided_normal", "uniform", "exponential")
    ),
    f"g.randint({HUGE}, 0, 9, {CORNER})",
    f"g.bernoulli({HUGE}, 0.5, {CORNER})",
    f"g.bernoulli({HUGE}, np.float32([0.5]), {CORNER})",
    f"g.dropout(np.ones((1, 1), np.float32), 0.5, global_shape={HUGE}, {CORNER})",
    f"sb.ops.run('cpu-normal', dict(shape={HUGE}, seed=0, mean=0.0, std=1.0), {CORNER})",
    "g.skip(2**38 + 1)",
]


@pytest.mark.parametrize("version", ["2.6", "2.10"])
def test_beyond_the_limit_the_refusal_is_quick_and_leaves_the_state(version):
    output = run_python(f"""
import resource, numpy as np, samebits as sb
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
g = sb.torch_cpu.Generator(0, torch_version="{version}")
before = g.get_state()
for call in {CALLS}:
    if "exponential" in call and "{version}" == "2.6":
        call = call.replace("exponential", "uniform")
    try:
        eval(call)
    except ValueError as error:
        print("at most 2^38" in str(error) and "serial" in str(error) and g.get_state() == before)
""")
    assert output.split() == ["True"] * len(CALLS)
