"""Which label each member has, by its latents."""

from collections.abc import Mapping
from typing import Any

from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.outputs.declaration import Analysis, Picture, Table


def _method(used: Mapping[str, Any]) -> str:
    return (
        f"{used['by']} was predicted as a {used['label_kind']} from the latent vectors by ridge"
        f" regression, and scored on {used['held_out']} held out in turn. A p-value is the share of"
        f" {used['permutations']:,} relabellings of those units that score as well."
    )


PREDICTION = Analysis(
    name="prediction",
    noun="prediction",
    command="predict",
    label="Label Predictor",
    help="""Predict a class or a number for every member, from the members that have it.

    The model is scored on runs that it has not seen, beside chance and with a p-value. That also
    tests whether groups differ whose patterns are not aligned.""",
    source="map",
    settings=(LabelChoice, PredictionSettings),
    compute="core.prediction.labels:predict_labels",
    figure="figures.prediction:prediction_figure",
    outputs=(
        Table("predictions", "Predictions", "The members, with Predicted and Labelled."),
        Table("confusion", "Confusion", "The Members of each True and Predicted class."),
        Table("summary", "Summary", "The Score, that of Chance, and the PValue."),
        Picture("Predicted against true, with typical and mistaken members", shown=True),
    ),
    heading="Prediction of {0.by}",
    guide="Each labelled member is predicted by a model that has not seen its run. Right"
    " predictions lie on the diagonal. Below it are members that the model gets right, and those"
    " that it gets most wrong.",
    method=_method,
)
