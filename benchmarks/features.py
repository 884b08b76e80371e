"""Each feature as a Python function and as a filter on the same input. Run by `interfaces`.

A job is made ready first, and only calling it is timed.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from paraview import simple

import morse_atlas as ma
from benchmarks.measure import timed
from morse_atlas.core.arcs.images import rasterize
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.filters.convert import to_table
from morse_atlas.filters.members import to_stack

Job = Callable[[], Any]


def _source(data: Any) -> Any:
    source = simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(data)
    return source


def _reader(name: str, **options: Any) -> Any:
    properties = {key.title().replace("_", ""): value for key, value in options.items()}
    return simple.FieldCollectionReader(FileNames=[name], **properties)


def _arcs(name: str, **options: Any) -> tuple[Job, Job]:
    return (
        lambda: ma.arc_images(ma.read_fields(name, **options)),
        lambda: simple.ArcRasterizer(Input=_reader(name, **options)),
    )


def _tracks(name: str) -> tuple[Job, Job]:
    return (
        partial(ma.track_features, name, slices_are_time=True),
        lambda: simple.FeatureTracker(Input=_reader(name, slices_are_time=True)),
    )


def _mesh_tracks(name: str) -> tuple[Job, Job]:
    return partial(ma.track_features, name), lambda: simple.FeatureTracker(Input=_reader(name))


def _findings(function: str, label: str, name: str) -> tuple[Job, Job]:
    tracker = simple.FeatureTracker(Input=_reader(name, axes="rtyx"))
    tracker.UpdatePipeline()
    tracks = ma.track_features(name, axes="rtyx")
    return partial(getattr(ma, function), tracks), partial(getattr(simple, label), Input=tracker)


def _patterns(name: str) -> tuple[Job, Job]:
    def as_filters() -> Any:
        arcs = simple.ArcRasterizer(Input=_reader(name), DrawnFor="patterns")
        latents = simple.LatentEncoder(Input=arcs, Model="pattern")
        return simple.LatentProjector(Input=latents, Method="pca")

    return partial(ma.embed, name, model="pattern", method="pca"), as_filters


def _prediction(name: str) -> tuple[Job, Job]:
    labels = name.replace(".npy", ".csv")
    atlas, scatter = ma.embed(name, labels=labels, method="pca"), _scatter(name, labels=labels)
    return partial(ma.predict, atlas, "kind", blocks="Slice"), partial(
        simple.LabelPredictor, Input=scatter, By="kind", Runs="Slice"
    )


def _scatter(name: str, **options: Any) -> Any:
    scatter = simple.LatentProjector(
        Input=simple.LatentEncoder(Input=_arcs(name, **options)[1]()), Method="pca"
    )
    scatter.UpdatePipeline()
    return scatter


def _report(name: str) -> tuple[Job, Job]:
    atlas, path = ma.embed(name, method="pca"), name + ".html"
    return partial(atlas.report, path), partial(
        simple.SaveReport, Input=_scatter(name), FileName=path
    )


def _encoder(name: str, errors: bool = False) -> tuple[Job, Job]:
    arcs = rasterize(ma.read_fields(name), ArcSettings())
    images, stack = arcs.images, _source(to_stack(arcs))
    function = partial(ma.encode_with_error if errors else ma.encode, images)
    return function, partial(simple.LatentEncoder, Input=stack, ReconstructionError=errors)


def _projector(method: str, name: str) -> tuple[Job, Job]:
    latents = ma.encode(ma.arc_images(ma.read_fields(name)))
    table = _source(to_table({"Latent": latents}))
    return partial(ma.project, latents, method=method), partial(
        simple.LatentProjector, Input=table, Method=method
    )


def _inspector(name: str) -> tuple[Job, Job]:
    latents = (scatter := _scatter(name)).Input
    values = np.array(
        latents.GetClientSideObject().GetOutputDataObject(0).GetColumnByName("Latent")
    )
    return partial(ma.cluster_columns, values), partial(simple.LatentInspector, Input=scatter)


def _cloud(judged: bool, name: str) -> tuple[Job, Job]:
    points = np.load(name)
    denoise = partial(simple.TopologicalDenoise, Input=_source(to_table({"Latent": points})))
    if judged:
        return partial(ma.betti_numbers, points), lambda: simple.PersistenceBarcode(Input=denoise())
    return partial(ma.denoise, points), denoise


FEATURES: dict[str, Callable[[str], tuple[Job, Job]]] = {
    "Reading and arcs": _arcs,
    "Anomalies and their arcs": partial(_arcs, subtract="mean"),
    "Volumes and their arcs": partial(_arcs, volumes=True),
    "Patterns, from fields to a PCA": _patterns,
    "Prediction": _prediction,
    "Tracks": _tracks,
    "Mesh tracks": _mesh_tracks,
    "Statistics": partial(_findings, "track_statistics", "TrackStatistics"),
    "Matches": partial(_findings, "match_features", "FeatureMatcher"),
    "Encoding": _encoder,
    "Encoding with errors, the filter's default": partial(_encoder, errors=True),
    "PCA": partial(_projector, "pca"),
    "t-SNE": partial(_projector, "tsne"),
    "Clusters, the filter adding its gallery": _inspector,
    "Report": _report,
    "De-noising": partial(_cloud, False),
    "De-noising and verdict": partial(_cloud, True),
}


def compare(feature: str, small: str, large: str) -> None:
    """Prints seconds as JSON: function and filter on the small input, then on the large one."""
    seconds = []
    for name, repeats in (small, 2), (large, 1 if feature.startswith(("t-SNE", "Patterns")) else 2):
        function, make_filter = FEATURES[feature](name)
        seconds.append(timed(function, repeats)[0])
        seconds.append(timed(lambda make=make_filter: make().UpdatePipeline(), repeats)[0])  # type: ignore[misc]
    print("\n" + json.dumps(seconds))
