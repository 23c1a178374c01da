"""Each Python that a run starts imports this, and then joins the run when it imports torch."""

import importlib.util
import os
import sys
from types import ModuleType
from typing import Any


def _join() -> None:
    if "SAMEBITS_RUN" in os.environ:
        from samebits.run._options import Options
        from samebits.run._run import start

        start(Options.inherited(), is_child=True)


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


sys.meta_path.insert(0, _AfterTorch())
