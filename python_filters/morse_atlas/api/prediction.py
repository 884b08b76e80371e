"""`predict`, which carries a label from some members of a map to all."""

from dataclasses import replace
from typing import Any

from morse_atlas.analyses.prediction import PREDICTION
from morse_atlas.api.analyses import latents_in, with_column
from morse_atlas.api.atlas import Atlas
from morse_atlas.core.parameters import takes
from morse_atlas.core.prediction.labels import Prediction, predict_labels
from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.core.reporting import recorded


@takes(PredictionSettings)
def predict(atlas: Atlas, labels: Any, blocks: Any = None, **options: Any) -> Prediction:
    """Predict a class or a number for every member, and score that on runs that are held out.

    The result has `predicted` for every member, and `score`, `chance` and `p_value`.

    >>> import morse_atlas as ma
    >>> found = ma.predict(ma.embed("synth:150", method="pca"), "Family")
    >>> found.score > 0.8, round(found.chance, 2), found.p_value
    (True, 0.33, 0.005)

    labels: the name of one of the atlas's columns, or a value for each member. A member whose
        value is None, NaN, NA or empty is not learned from.
    blocks: likewise. Members with one value are not independent, and are held out together.
        Without it, the atlas's runs are.
    """
    latents = latents_in(atlas)
    columns, by = with_column(latents.columns, "label", labels)
    columns, runs = (columns, "") if blocks is None else with_column(columns, "blocks", blocks)
    choice = LabelChoice(by, runs)
    if columns is latents.columns:
        found: Prediction = PREDICTION.run(latents, choice.as_dict() | options)
        return found
    with recorded() as messages:  # No command could repeat this, as its values are in no file.
        given = replace(latents, columns=columns)
        found = predict_labels(given, choice, PredictionSettings(**options))
    return replace(found, messages=messages)
