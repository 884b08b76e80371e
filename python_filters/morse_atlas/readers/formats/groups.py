"""The variables of a file as stacks. Numbered groups or arrays are its steps, or its runs."""

from morse_atlas.core.fields.cf import Variables, fields_in
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.names import is_field
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.readers.numbering import NUMBER, numbers_in


def stacks_in(variables: Variables, settings: FieldSettings) -> list[LabelledStack]:
    fields = [name for name, v in variables.items() if is_field(v.shape, v.dtype)]
    names = [*{name.rpartition("/")[0] or name: 0 for name in fields if NUMBER.search(name)}]
    names = [name for name in names if NUMBER.search(name)]
    is_series = len(names) > 1 and len({NUMBER.sub("*", name) for name in names}) == 1
    counts = numbers_in(names) if is_series and settings.array.lstrip("/") not in variables else []
    if len(counts) != 1 or (counts[0].word and counts[0].role not in ("time", "run")):
        return [LabelledStack(fields_in(variables, settings), settings)]
    (count,), depth, stacks = counts, names[0].count("/") + 1, []
    parts: dict[str, dict] = {name: {} for name in ("", *names)}
    for name, variable in variables.items():
        home = "/".join(name.split("/")[:depth])
        parts[home if home in parts else ""][name] = variable
    shared = {n: v for n, v in parts[""].items() if n not in fields or not parts[names[0]]}
    for value, name in sorted(zip(count.values, names, strict=True)):
        stack = LabelledStack(fields_in(shared | parts[name], settings), settings)
        is_series = len({*stack.columns.get("Time", ())}) > 1
        if count.role == "run" or (count.role != "time" and stack.shape[0] > 1 and is_series):
            stack.describe({"Group": value})
            stack.roles["Group"] = "run"
        elif not stack.clock and not is_series:
            stack.columns.pop("Time", None)
            stack.describe({"Time": value})
            stack.clock = count.units, ""
        stacks.append(stack)
    return stacks
