import os
import signal

import pytest
from hypothesis import settings

import samebits as sb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and then the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Containers often set this, and it would hide output that comes in the wrong order for users.
os.environ.pop("PYTHONUNBUFFERED", None)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("needs --slow")
    if item.get_closest_marker("gpu") and sb._core.cuda_device_count() == 0:
        pytest.skip("needs a GPU and the CUDA back end")


@pytest.fixture(params=[(t, n) for t in sb.cpu_targets() for n in (1, 2, 7)], ids=str)
def every_setting(request):
    """Each instruction set of this machine, with 1, 2 and 7 threads."""
    target, threads = request.param
    sb.set_cpu_target(target)
    sb.set_num_threads(threads)
    yield
    sb.set_cpu_target("auto")
    sb.set_num_threads(0)
