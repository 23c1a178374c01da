"""Does what samebits.pth does, for an installation in a folder whose .pth files Python skips."""

import importlib.machinery
import importlib.util
import os
import sys

_here = os.path.dirname(__file__)
if importlib.util.find_spec("samebits_hooks") is not None:
    importlib.import_module("samebits_hooks.child")

# This file hides any other of its name, which must still run.
_hidden = importlib.machinery.PathFinder.find_spec(__name__, [p for p in sys.path if p != _here])
if _hidden is not None and _hidden.loader is not None:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
