"""Every public function has an example in its docstring, and the example is true."""

import doctest
import inspect

import pytest

import morse_atlas as ma
from morse_atlas.core.members import MemberTable

PUBLIC = [name for name in ma.__all__ if inspect.isfunction(getattr(ma, name))]


@pytest.mark.parametrize("documented", [*(getattr(ma, name) for name in PUBLIC), MemberTable])
def test_the_example_runs(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(documented)) | {"ma": ma}
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(documented), names, documented.__name__, None, 0
    )
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert tried and not failed
