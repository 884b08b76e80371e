"""Run by tobac's own Python: FILE.nc TRACKS.csv. Prints the seconds to detect, segment and link."""

import logging
import sys
import time
import warnings

import numpy as np
import tobac
import xarray

SPACING, STEP, FASTEST = 278_000, 6 * 3600, 40  # In metres, seconds, and metres a second.

warnings.simplefilter("ignore")
logging.disable(logging.INFO)
given = xarray.open_dataset(sys.argv[1])["msl"].squeeze().load()
pressure = given.rename(dict(zip(given.dims, ["time", "latitude", "longitude"], strict=True)))
around = {"PBC_flag": "hdim_2"}
start = time.perf_counter()
features = tobac.feature_detection_multithreshold(
    pressure,
    SPACING,
    threshold=[*np.arange(101_000, 94_000, -500.0)],
    target="minimum",
    position_threshold="weighted_diff",
    **around,
)
tobac.segmentation_2D(features, pressure, SPACING, threshold=101_000, target="minimum", **around)
tracks = tobac.linking_trackpy(
    features,
    pressure,
    STEP,
    SPACING,
    v_max=FASTEST,
    method_linking="predict",
    min_h2=0,
    max_h2=pressure.shape[2],
    **around,
)
seconds = time.perf_counter() - start
names = {"cell": "Feature", "frame": "MemberId", "longitude": "X", "latitude": "Y"}
tracks[tracks["cell"] >= 0][[*names]].rename(columns=names).to_csv(sys.argv[2], index=False)
print("\n", seconds)
