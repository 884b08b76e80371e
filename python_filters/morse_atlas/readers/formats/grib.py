"""GRIB, in which each message is one field. ecCodes says where its values lie."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from morse_atlas.core.errors import AtlasError, require
from morse_atlas.core.fields.cf import fields_in
from morse_atlas.core.fields.choice import Candidate, chosen
from morse_atlas.core.fields.decoding import lazy
from morse_atlas.core.fields.labelled_stack import LabelledStack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import DAYS, START, days_in
from morse_atlas.readers.file_errors import check_count

_CODES = "discipline", "parameterCategory", "parameterNumber", "indicatorOfParameter"
_MISSING = float(np.finfo(np.float32).max)
_NO_TABLE = (
    "They must share a grid, and differ in time, level or member, which must all combine. Split the"
    " file by grib_copy."
)


def grib_stacks(path: Path, settings: FieldSettings) -> list[LabelledStack]:
    """There is an array for each parameter, kind of level and kind of step."""
    stream = (cfgrib := require("cfgrib", "Reading GRIB")).FileStream(str(path), errors="raise")
    arrays = defaultdict(list)
    for place, message in stream.items():
        if (name := message["cfVarName"]) == "unknown":
            name = ".".join(str(message[key]) for key in _CODES if message.get(key) is not None)
        row = _case(message), message.get("level:float", 0), message["md5GridSection"], place
        arrays[f"{message['stepType']}/{message['typeOfLevel']}/{name}"].append(row)
    names = chosen(dict.fromkeys(arrays, Candidate()), settings)
    level = names[0].split("/")[1]
    vertical = cfgrib.dataset.COORD_ATTRS.get(level, {"axis": "Z"})
    cases, levels = (sorted({row[k] for n in names for row in arrays[n]}) for k in (0, 1))
    levels = levels[:: -1 if vertical.get("stored_direction") == "decreasing" else 1]
    numbers, _, valid, starts = zip(*cases, strict=True)
    seconds = np.rint(86400 * np.array(days_in(valid))).astype(int)
    variables = {
        "time": xr.Variable("time", seconds, {"units": DAYS.replace("days", "seconds")}),
        level: xr.Variable(level, levels, vertical),
    }
    for number, rows in enumerate(map(arrays.__getitem__, names)):
        places = {(case, height): place for case, height, grid, place in rows if grid == rows[0][2]}
        for count in len(cases) * len(levels), len(places):
            check_count(len(rows), count, f"messages of {names[number]!r}", _NO_TABLE)
        first = stream[rows[0][3]]
        variables |= (grid := _grid(first))
        plane = dict(grid["latitude"].sizes) | dict(grid["longitude"].sizes)
        table = [[places[case, height] for height in levels] for case in cases]
        shape = len(cases), len(levels), *plane.values()
        stated = {"units": first["units"], "standard_name": first.get("cfName", "")}
        stated["GRIB_uvRelativeToGrid"] = first.get("uvRelativeToGrid", "")
        values = lazy(shape, "f4", partial(_read, stream, table, shape[2:]))
        variables[names[number]] = xr.Variable(("time", level, *plane), values, stated)
    named: Any = dict(zip(("array", "array_y", "array_z"), names, strict=False))
    stack = LabelledStack(fields_in(variables, replace(settings, **named)), settings)
    stack.threadsafe = False
    each = stack.shape[0] // len(cases)
    stack.columns[START] = np.repeat(starts, each)
    if max(numbers) >= 0:
        stack.describe({"number": np.repeat(numbers, each)})
        stack.roles["number"] = "run"
    return [stack]


def _case(message: Any) -> tuple[int, str, str, str]:
    """Return a message's member or -1, its forecast's start, its valid time, and its series."""
    start, valid = (
        f"{message[f'{kind}Date']:08}T{message[f'{kind}Time']:04}" for kind in ("data", "validity")
    )
    later = message["stepRange"].partition("-")[0] if "-" in message["stepRange"] else "0"
    return message.get("number", -1), start, valid, start + f"+{later}" * (later != "0")


def _grid(message: Any) -> dict[str, xr.Variable]:
    """Return the latitudes and longitudes in the order stored. A reduced grid is a mesh."""
    if message["gridType"] == "sh":
        raise AtlasError("It holds spherical harmonics. Put them on a grid, as cdo sp2gp does.")
    lat, lon = message["latitudes"], message["longitudes"]
    sides = ("Ni", "Nj") if message.get("jPointsAreConsecutive") else ("Nj", "Ni")
    shape = [message.get(key, 0) for key in sides]
    along: list[Any] = [("cell", lat), ("cell", lon)]
    if shape[0] * shape[1] == len(lat):
        lat, lon = lat.reshape(shape), lon.reshape(shape)
        along = [(("y", "x"), lat), (("y", "x"), lon)]
        if np.all(lat == lat[:, :1]) and np.all(lon == lon[:1]):
            along = [("latitude", lat[:, 0]), ("longitude", lon[0])]
    lats, lons = (xr.Variable(dims, at) for dims, at in along)
    lats.attrs, lons.attrs = {"units": "degrees_north"}, {"units": "degrees_east"}
    return {"latitude": lats, "longitude": lons}


def _read(stream: Any, table: list[list[Any]], shape: tuple[int, ...], key: Any) -> np.ndarray:
    def field(place: Any) -> np.ndarray:
        (message := stream[place])["missingValue"] = _MISSING
        values = np.array(message["values"], np.float32).reshape(shape)
        if message.get("alternativeRowScanning") and len(shape) > 1:  # ecCodes leaves this to us.
            values[1::2] = values[1::2, ::-1].copy()
        return np.where(values == _MISSING, np.float32(np.nan), values)[key[2:]]

    return np.array([[*map(field, row[key[1]])] for row in table[key[0]]])
