import pytest

import samebits as sb


@pytest.fixture
def a100():
    # The recordings are from before 2.16, which samples other tokens.
    with sb.torch.emulate("A100", torch_version="2.10"):
        yield


@pytest.fixture
def two_cards():
    with sb.torch.emulate("A100", gpu_count=2, torch_version="2.10"):
        yield
