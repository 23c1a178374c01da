"""Each Python that a script starts finds this on its path, and joins the run on importing torch."""

import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any


def _join() -> None:
    if "SAMEBITS_RUN" in os.environ:
        from samebits.run._install import install
        from samebits.run._options import Options

        install(Options.inherited(), is_child=True)


class _AfterTorch:
    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, *where: object) -> Any:
        if name != "torch" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_join(module: ModuleType) -> None:
                execute(module)
                _join()

            spec.loader.exec_module = execute_and_join
        return spec


def _run_the_hidden_one() -> None:
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec(__name__, [p for p in sys.path if p != here])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, _AfterTorch())
_run_the_hidden_one()
