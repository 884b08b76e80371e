"""The variables of a file as stacks. Numbered groups are its steps, or its runs."""

import xarray as xr

from morse_atlas.core.fields.cf import Variables, fields_in
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.names import is_field
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.numbering import NUMBER, numbers_in


def stacks_in(
    variables: Variables, settings: FieldSettings, numbered: bool = True
) -> list[LabelledStack]:
    fields = {name: v for name, v in variables.items() if is_field(v.shape, v.dtype)}
    wanted = [n for n in fields if not settings.array or f"/{n}".endswith(f"/{settings.array}")]
    # Arrays without labels may be numbered themselves. Among others, t500 is no step.
    homes = [n.rpartition("/")[0] or n * (fields[n].dims[0] == "dim_0") for n in wanted]
    names = [*dict.fromkeys(filter(NUMBER.search, homes))] * numbered
    counts = numbers_in(names) if len({NUMBER.sub("*", name) for name in names}) == 1 else []
    if len(counts) != 1 or (counts[0].word and counts[0].role not in ("time", "run")):
        return [LabelledStack(fields_in(variables, settings), settings)]
    (count,), depth, stacks = counts, names[0].count("/") + 1, []
    parts: dict[str, dict[str, xr.Variable]] = {name: {} for name in ("", *names)}
    for name, variable in variables.items():
        home = "/".join(name.split("/")[:depth])
        if home in parts or name not in fields:
            parts[home if home in parts else ""][name] = variable
    for value, name in sorted(zip(count.values, names, strict=True)):
        stack = LabelledStack(fields_in(parts[""] | parts[name], settings), settings)
        stacks.append(stack)
        times = len({*stack.columns.get("Time", ())})
        if count.role == "run" or (not count.role and stack.shape[0] > 1 and times != 1):
            stack.describe({"Group": value})
            stack.roles["Group"] = "run"
        elif not stack.clock and times < 2:
            stack.set_time(value, count.units)
    return stacks
