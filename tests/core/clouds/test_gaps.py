"""A gap in the data counts once, however many pieces de-noising leaves on its sides."""

import numpy as np

import morse_atlas as ma


def test_two_arms_that_wind_around_each_other_are_two_pieces():
    random = np.random.default_rng(5)
    turns = np.sqrt(random.uniform(0.1, 2.25, 1500))
    arms = 6 * turns * np.exp(2j * np.pi * turns) * (-1) ** np.arange(1500)
    assert ma.betti_numbers(random.normal(np.c_[arms.real, arms.imag], 0.15)) == (2, 0)
