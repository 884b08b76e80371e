"""What the tests of readers share."""

from pathlib import Path

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.members import PLACE

EAST, NORTH = {"units": "degrees_east"}, {"units": "degree_N"}


def fields_of(*inputs, **options):
    collection = ma.read_fields(*inputs, **options)
    return np.array([collection.field(row) for row in range(len(collection))])


def columns_of(*inputs, **options):
    return {
        name: list(column) for name, column in ma.read_fields(*inputs, **options).columns.items()
    }


def places_of(*inputs, **options):
    """The role of each column that tells runs or their parts apart."""
    columns = ma.read_fields(*inputs, **options).columns
    return {name: columns.roles[name] for name in columns.named(*PLACE)}


def save(*names, shape=(4, 6)):
    """Each field's value is its place among the names."""
    for number, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        np.save(f"{name}.npy", np.full(shape, number))


def write(name, group="", **arrays):
    """A netCDF file. Each array is (dimensions, values, attributes), stored as it is given."""
    netcdf = pytest.importorskip("netCDF4", reason="needs the extra: pip install netCDF4")
    with netcdf.Dataset(name, "w") as file:
        for key, (dimensions, values, *attributes) in arrays.items():
            values, attributes = np.asarray(values), dict(*attributes)
            for dimension, size in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, size)
            home = file.createGroup(group) if group and values.ndim > 1 else file
            fill = attributes.pop("_FillValue", None)
            node = home.createVariable(key, values.dtype, dimensions.split(), fill_value=fill)
            node.set_auto_maskandscale(False)
            node[...] = values
            node.setncatts(attributes)
    return name
