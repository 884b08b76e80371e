"""Every public function has an example in its docstring, and all examples are true."""

import doctest
import inspect
from importlib import import_module

import pytest

import morse_atlas as ma
from morse_atlas.core.files import PACKAGE

WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if b">>> " in path.read_bytes()
]


def test_every_public_function_has_an_example():
    for function in filter(inspect.isfunction, (getattr(ma, name) for name in ma.__all__)):
        assert ">>> " in function.__doc__, function.__name__


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(module), optionflags=doctest.ELLIPSIS)
    assert tried and not failed
