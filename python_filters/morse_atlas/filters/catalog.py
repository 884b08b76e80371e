"""Every filter and source, in the order of the reference page."""

from morse_atlas.core.registry import ANALYSES
from morse_atlas.filters.analysis.base import filter_of
from morse_atlas.filters.analysis.feature_matcher import FeatureMatcher
from morse_atlas.filters.analysis.group_comparison import GroupComparison
from morse_atlas.filters.analysis.track_statistics import TrackStatistics
from morse_atlas.filters.arc_rasterizer import ArcRasterizer
from morse_atlas.filters.base import Filter
from morse_atlas.filters.clouds.barcode import PersistenceBarcode
from morse_atlas.filters.clouds.saved import SavedCloud
from morse_atlas.filters.clouds.sources import (
    ImagePatches,
    NoisyShape,
    PointCloudReader,
    SamplePhotographs,
)
from morse_atlas.filters.clouds.treatments import DensityThreshold, TopologicalDenoise
from morse_atlas.filters.feature_history import FeatureHistory
from morse_atlas.filters.feature_tracker import FeatureTracker, SavedTracks
from morse_atlas.filters.field_collections import (
    CylinderFlow,
    FieldCollection,
    FieldCollectionReader,
    FieldFileReader,
    GrayScottPatterns,
    SyntheticFields,
)
from morse_atlas.filters.latent_encoder import LatentEncoder
from morse_atlas.filters.latent_inspector import LatentInspector
from morse_atlas.filters.latent_projector import LatentProjector
from morse_atlas.filters.member_viewer import MemberViewer
from morse_atlas.filters.save_figure import SaveFigure
from morse_atlas.filters.save_report import SaveReport
from morse_atlas.filters.saved_map import SavedMap
from morse_atlas.filters.storm_ensemble import StormEnsemble
from morse_atlas.filters.time_marker import TimeMarker

_WRITTEN: tuple[type[Filter], ...] = (
    FieldCollection,
    FieldCollectionReader,
    FieldFileReader,
    SyntheticFields,
    CylinderFlow,
    GrayScottPatterns,
    StormEnsemble,
    ArcRasterizer,
    LatentEncoder,
    LatentProjector,
    LatentInspector,
    MemberViewer,
    GroupComparison,
    TimeMarker,
    FeatureTracker,
    FeatureHistory,
    TrackStatistics,
    FeatureMatcher,
    SaveFigure,
    SaveReport,
    SavedMap,
    SavedTracks,
    NoisyShape,
    PointCloudReader,
    SamplePhotographs,
    ImagePatches,
    DensityThreshold,
    TopologicalDenoise,
    PersistenceBarcode,
    SavedCloud,
)

# Only an analysis with special geometry has a filter written for it.
_LABELS = {declared.label for declared in _WRITTEN}
FILTERS = (*_WRITTEN, *(filter_of(one) for one in ANALYSES.values() if one.label not in _LABELS))
