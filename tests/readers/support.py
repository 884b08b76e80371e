"""What the tests of readers share."""

import numpy as np

import morse_atlas as ma


def fields_of(*inputs, **options):
    collection = ma.read_fields(*inputs, **options)
    return np.array([collection.field(row) for row in range(len(collection))])


def columns_of(*inputs, **options):
    return {
        name: list(column) for name, column in ma.read_fields(*inputs, **options).columns.items()
    }
