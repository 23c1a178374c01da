import textwrap

import pytest


@pytest.fixture
def script(tmp_path):
    def write(code, name="script.py"):
        (tmp_path / name).write_text(textwrap.dedent(code))
        return tmp_path / name

    return write
