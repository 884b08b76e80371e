"""How every Numba kernel here is compiled: on first use, cached, and free to run in threads."""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(cache=True, nogil=True, error_model="numpy", inline="always")
