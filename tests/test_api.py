"""Every public name is in the reference, and every public parameter in its docstring."""

import importlib
import inspect
import re
from functools import reduce
from pathlib import Path

import assessment
import focus
from tests.release.surface import MODULES, python_names

REFERENCE = (Path(__file__).parent.parent / "docs" / "api.md").read_text(encoding="utf-8")


def docstring(path):
    module = max((name for name in MODULES if path.startswith(f"{name}.")), key=len)
    names = path.removeprefix(f"{module}.").split(".")
    return inspect.getdoc(reduce(getattr, names, importlib.import_module(module))) or ""


def test_the_reference_lists_exactly_the_public_names():
    public = {f"{one.__name__}.{name}" for one in (focus, assessment) for name in one.__all__}
    assert set(re.findall(r"`((?:focus|assessment)\.\w+)`", REFERENCE)) == public


def test_every_parameter_is_documented():
    missing = [
        f"{path}({name})"
        for path, parameters in python_names().items()
        for name in (re.sub(r"^\*+|=.*", "", parameter) for parameter in parameters or ())
        if name not in ("", "self")
        and not re.search(rf"^ +{name}:|`{name}\b", docstring(path), re.M)
    ]
    assert not missing
