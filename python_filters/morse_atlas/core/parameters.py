"""Parameters, declared once.

A step's parameters are the fields of a frozen `Settings` dataclass. The annotation gives the
type: `bool`, `int`, `float`, `str`, a `Literal` of choices, `tuple[str, ...]`, `tuple[int, ...]`,
`tuple[float, float, float]`, or a number `| Auto`. ParaView panels, command-line options, Python
signatures and the reference page are all made from these declarations, which import nothing heavy.
"""

import dataclasses
import functools
import inspect
import math
import numbers
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, Final, Literal, TypeVar, cast, get_args, get_origin

from morse_atlas.core.errors import AtlasError, listing

Auto = Literal["auto"]
AUTO: Final = "auto"
MAX_SEED = 2**31 - 1

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Parameter:
    """One declared parameter.

    minimum, maximum: inclusive limits. `above` is an exclusive lower limit.
    picks: what a text names, so that panels can offer a chooser; "nothing" hides it there.
    advanced: hidden in panels until asked for.
    only_if: another parameter's name, and the value at which this one has an effect.
    manual_mode: gives an automatic number a menu in panels, with this entry beside Auto.
    is_joined: a list of texts, or an option that is repeated, is one text with commas.
    """

    name: str
    annotation: Any
    default: Any
    help: str
    is_joined: bool = False
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None
    picks: Literal["file", "new file", "array", "column", "nothing"] | None = None
    advanced: bool = False
    only_if: tuple[str, Any] | None = None
    manual_mode: str | None = None

    @property
    def automatic(self) -> bool:
        return Auto in get_args(self.annotation)

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.annotation) if get_origin(self.annotation) is Literal else ()

    @property
    def several(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def length(self) -> int | None:
        """How many values it takes; None for any number."""
        parts = get_args(self.annotation) if self.several else (self.annotation,)
        return None if isinstance(parts[-1], EllipsisType) else len(parts)

    @property
    def kind(self) -> type:
        """The type of one value."""
        if self.choices:
            return str
        return get_args(self.annotation)[0] if self.automatic or self.several else self.annotation

    @property
    def camel_name(self) -> str:
        return self.name.title().replace("_", "")

    @property
    def option(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        noun = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        limits = {"above": self.above, "at least": self.minimum, "at most": self.maximum}
        bounds = [f"{word} {limit:,}" for word, limit in limits.items() if limit is not None]
        return ", ".join([noun[self.kind], *bounds, *["or auto"] * self.automatic])

    def checked(self, value: Any) -> Any:
        """The value as plain Python, or an error that says what is allowed."""
        if self.is_joined and isinstance(value, list | tuple):
            value = ",".join(map(str, value))
        if not self.several:
            return self._checked_one(value)
        single = isinstance(value, str | os.PathLike | numbers.Number)
        values = tuple(map(self._checked_one, [value] if single else value))
        if self.length not in (None, len(values)):
            raise AtlasError(f"{self.name} takes {self.length} values, not {len(values)}.")
        return values

    def _checked_one(self, value: Any) -> Any:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.automatic and isinstance(value, str) and value == AUTO:
            return AUTO
        if self.choices and isinstance(value, str):
            value = {_normalized(choice): choice for choice in self.choices}.get(
                _normalized(value), value
            )
        if not self._accepts(value):
            raise AtlasError(f"{self.name} must be {self.allowed}; got {value!r:.60}.")
        return self.kind(value)

    def _accepts(self, value: Any) -> bool:
        if self.kind is str:
            return isinstance(value, str) and (not self.choices or value in self.choices)
        if not isinstance(value, numbers.Real) or not math.isfinite(value):
            return False
        number = float(value)
        return (
            (self.kind is float or number == self.kind(number))
            and (self.minimum is None or number >= self.minimum)
            and (self.maximum is None or number <= self.maximum)
            and (self.above is None or number > self.above)
        )


def _normalized(choice: str) -> str:
    """So that t-SNE is tsne."""
    return "".join(filter(str.isalnum, choice.lower()))


def parameter(default: Any, help: str, **details: Any) -> Any:
    """Declare a field of a `Settings` class; `details` are those of `Parameter`."""
    return dataclasses.field(default=default, metadata={"help": help, **details})


def seed_parameter(purpose: str) -> Any:
    return parameter(0, f"Seed of {purpose}.", minimum=0, maximum=MAX_SEED)


@dataclass(frozen=True)
class Settings:
    """The parameters of one step, checked on construction."""

    def __post_init__(self) -> None:
        for declared in parameters_of(type(self)):
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def parameters_of(settings: type[Settings]) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(field.name, field.type, field.default, **field.metadata)
        for field in dataclasses.fields(settings)
    )


def parameters_in(*groups: type[Settings]) -> list[Parameter]:
    """The parameters of several steps. A name that they share, such as seed, counts once."""
    found: dict[str, Parameter] = {}
    for group in groups:
        for declared in parameters_of(group):
            found.setdefault(declared.name, declared)
    return list(found.values())


S = TypeVar("S", bound=Settings)


def settings_from(group: type[S], values: Mapping[str, Any]) -> S:
    """One step's settings, picked from values that may serve several steps."""
    return group(**{p.name: values[p.name] for p in parameters_of(group) if p.name in values})


def takes(*groups: type[Settings]) -> Callable[[Function], Function]:
    """Make a function's `**options` the declared parameters: in its signature, help and calls."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [p for p in parameters_in(*groups) if p.name not in signature.parameters]
        keywords = [
            inspect.Parameter(p.name, inspect.Parameter.KEYWORD_ONLY, default=p.default)
            for p in added
        ]
        declared = signature.replace(parameters=own + keywords)

        @functools.wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            if unknown := options.keys() - declared.parameters.keys():
                raise TypeError(f"{function.__name__}() has no option {listing(unknown)}")
            return function(*arguments, **options)

        checked.__signature__ = declared  # type: ignore[attr-defined]
        lines = "\n".join(f"{p.name}: {p.help}" for p in added)
        checked.__doc__ = f"{inspect.getdoc(function)}\n\n{lines}"
        return cast(Function, checked)

    return document
