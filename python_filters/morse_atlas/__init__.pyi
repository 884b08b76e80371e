# The public names, in the order of the reference.
# isort: skip_file

from morse_atlas.api.atlas import Atlas as Atlas, embed as embed
from morse_atlas.api.loading import load as load, make_report as make_report
from morse_atlas.readers.fields import read_fields as read_fields
from morse_atlas.core.arcs.images import arc_images as arc_images
from morse_atlas.core.models.encoding import (
    encode as encode,
    encode_with_error as encode_with_error,
    decode as decode,
)
from morse_atlas.api.training import train as train
from morse_atlas.core.maps.projection import project as project
from morse_atlas.core.maps.placement import place as place
from morse_atlas.core.analysis.clusters import cluster_columns as cluster_columns
from morse_atlas.core.time.periods import period as period
from morse_atlas.api.analyses import (
    compare as compare,
    group_members as group_members,
    time_analysis as time_analysis,
    similar as similar,
)
from morse_atlas.api.prediction import predict as predict
from morse_atlas.api.tracking import track_features as track_features
from morse_atlas.api.findings import (
    track_statistics as track_statistics,
    match_features as match_features,
)
from morse_atlas.core.clouds.denoising import denoise as denoise
from morse_atlas.core.clouds.verdict import (
    betti_numbers as betti_numbers,
    circular_coordinates as circular_coordinates,
)
from morse_atlas.core.results import Result as Result
from morse_atlas.core.errors import AtlasError as AtlasError
from morse_atlas.core.version import __version__ as __version__
