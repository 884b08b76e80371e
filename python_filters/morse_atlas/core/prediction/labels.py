"""A label that some or all members have, predicted for every member from its latent vector."""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.analysis.design import cycles_in, design_of
from morse_atlas.core.analysis.sides import has_value, is_usable
from morse_atlas.core.analysis.significance import TOO_FEW, auto_level, units_of
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.maps.projection import checked_latents
from morse_atlas.core.members import MemberTable
from morse_atlas.core.models.latents import Latents
from morse_atlas.core.prediction.settings import LabelChoice, PredictionSettings
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, column_named, is_text
from morse_atlas.core.time.series import numbers_of, rows_by, times_of

MAX_CLASSES = 100
_MAX_NUMBERED_CLASSES = 24
_MIN_UNITS = 4
_MAX_PICTURED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result):
    """The column `by`, as a linear model of the latents gives it.

    columns: the members, with Predicted and Labelled. A labelled member's value comes from a model
        that has not seen its run. Classes get Margin, the lead of the predicted one, up to 1.
    classes: the label's values; none if it is a number.
    score, chance: the balanced accuracy or the R² on held-out runs, and that of a blind guess.
    p_value: the share of relabellings that score as well. It is None if the label was computed from
        the images, and NaN if there are too few independent units for a test.
    level: the p-value up to which the score is significant, as in a comparison.
    held_out: what was held out, in words. caveat: what undermines the p-value, or why it lacks.
    """

    step = "prediction"

    by: str
    columns: MemberTable
    classes: np.ndarray
    score: float
    chance: float
    p_value: float | None
    level: float
    held_out: str
    caveat: str = ""

    @property
    def predicted(self) -> np.ndarray:
        """Every member's predicted class or number."""
        return self.columns["Predicted"]

    @property
    def significant(self) -> bool:
        """Whether the score beats chance significantly."""
        return self.p_value is not None and self.p_value <= self.level + 1e-12

    @property
    def labelled(self) -> MemberTable:
        """The rows of the members that were learned from and scored."""
        return self.columns.take(self.columns["Labelled"] == 1)

    @property
    def confusion(self) -> np.ndarray:
        """The number of labelled members of each (true, predicted) class."""
        counts, known = np.zeros((len(self.classes),) * 2, int), self.labelled
        if len(self.classes):
            codes = (np.searchsorted(self.classes, known[name]) for name in (self.by, "Predicted"))
            np.add.at(counts, tuple(codes), 1)
        return counts

    @property
    def summary(self) -> str:
        score = f"R² {self.score:.2f}, where its mean has 0"
        if len(self.classes):
            score = f"a balanced accuracy of {self.score:.2f}, where chance is {self.chance:.2f}"
        text = f"On {self.held_out} held out in turn, {self.by} is predicted with {score}"
        if self.p_value is None or np.isnan(self.p_value):
            return f"{text}. There is no test, as {self.caveat}."
        test = f"{'not ' * (not self.significant)}significant (p = {self.p_value:.2g}; level"
        return f"{text}. That is {test} {self.level:.2g}){f', {self.caveat}' * bool(self.caveat)}."

    @property
    def tables(self) -> dict[str, Columns]:
        found = {"Label": self.by, "Members": len(self.labelled["MemberId"]), "Score": self.score}
        found |= {"Chance": self.chance, "PValue": self.p_value or np.nan, "Finding": self.summary}
        pairs = np.indices(self.confusion.shape).reshape(2, -1)
        counts = dict(zip(("True", "Predicted"), self.classes[pairs], strict=True))
        return {
            "predictions": self.columns,
            "confusion": counts | {"Members": self.confusion.ravel()} if len(self.classes) else {},
            "summary": {name: np.array([value]) for name, value in found.items()},
        }

    @property
    def examples(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of some typical members, over the label's range, and of the most mistaken."""
        known = self.labelled
        true, predicted = known[self.by], known["Predicted"]
        if len(self.classes):
            errors = known["Margin"] * np.where(true == predicted, -1, 1)
            kinds = rows_by(np.searchsorted(self.classes, true))
        else:
            errors = np.abs(predicted - true)
            errors, kinds = (
                errors - np.median(errors),
                np.array_split(true.argsort(), _MAX_PICTURED),
            )
        each = max(_MAX_PICTURED // len(kinds), 1)
        best = np.concatenate([rows[errors[rows].argsort()[:each]] for rows in kinds])
        best = best[errors[best] <= 0]
        worst = np.argsort(-errors, kind="stable")[:_MAX_PICTURED]
        return known["MemberId"][best[:_MAX_PICTURED]], known["MemberId"][worst[errors[worst] > 0]]

    @property
    def pictured(self) -> np.ndarray:
        return np.concatenate(self.examples)


def predict_labels(
    latents: Latents, choice: LabelChoice, settings: PredictionSettings
) -> Prediction:
    """Fit ridge regression to the labelled members, and score it on units that it has not seen."""
    from morse_atlas.core.prediction.ridge import Model, features_of
    from morse_atlas.core.prediction.validation import folds_of, least_p_value, p_value_of

    rows = _labelled_rows(latents.columns, choice)
    known = latents.columns.take(rows)
    (runs, caveat), times, values = units_of(known, choice.runs), times_of(known), known[choice.by]
    stretches = runs if runs.any() else folds_of(runs, times, settings.seed)
    model = Model(len(classes := _classes(values, stretches, choice.by, settings.label_kind)))
    labels = np.searchsorted(classes, values) if model.classes else values.astype(float)
    centre, spread = (0, 1) if model.classes else (labels.mean(), labels.std())
    labels = labels if model.classes else (labels - centre) / spread
    design, noun = design_of(known, labels.astype(float), runs), "runs"
    if "cycle" in design.noun and (cycles := cycles_in(known, labels * 1.0, runs)) is not None:
        runs, noun = cycles, "cycles"
    folds = folds_of(runs, times, settings.seed)
    held_out = _held_out(known, runs, noun, folds, labels, choice)
    features = features_of(checked_latents(latents.vectors), rows)
    outputs = model.outputs(features[rows], column := labels[:, np.newaxis], features)
    outputs[rows] = model.held_out(features[rows], column, folds)
    score, guesses = model.scores(outputs[rows], column)[0], model.guesses(outputs[:, 0])

    p_value: float | None
    least = least_p_value(design, model)
    level = auto_level(max(least, 1 / (settings.permutations + 1)))
    if known.roles[choice.by] == "measure":
        p_value, caveat = None, f"{choice.by} was found from these images"
    elif design.least_p_value > level:
        p_value, caveat = np.nan, TOO_FEW
    else:
        tries = settings.permutations, settings.seed
        p_value = p_value_of(model, features[rows], labels, runs, folds, *tries)
        if least == 1:
            caveat = "as the label merely names what is held out"
        elif least > level:
            caveat = f"but with so few of each class, no p-value can be under {least:.2g}"

    measures = {"Predicted": classes[guesses] if model.classes else centre + spread * guesses}
    if model.classes:
        measures["Margin"] = np.diff(np.sort(outputs[:, 0])[:, -2:])[:, 0].clip(max=1)
    measures["Labelled"] = np.isin(np.arange(len(latents)), rows).astype(np.uint8)
    used = choice.as_dict() | settings.as_dict() | {"held_out": held_out, "p_value": p_value}
    used |= {"label_kind": "class" if model.classes else "number", "score": float(score)}
    found = Prediction(
        choice.by,
        latents.columns.with_measures(measures),
        classes,
        float(score),
        model.chance,
        p_value,
        level,
        held_out,
        caveat,
        provenance=latents.provenance.after("prediction", used),
        made_from=latents,
    )
    log.info(found.summary)
    return found


def _labelled_rows(columns: MemberTable, choice: LabelChoice) -> np.ndarray:
    """Return the members that have a label and a run, in order of time."""
    if not (by := choice.by):
        raise AtlasError(f"Say which column to predict, with --by: {listing(columns)}.")
    if by in ("Predicted", "Margin", "Labelled"):
        raise AtlasError(f"A prediction has a column {by} of its own. Rename that label.")
    is_known = has_value(column_named(columns, by, "to predict")) & is_usable(columns)
    is_known &= has_value(column_named(columns, choice.runs)) if choice.runs else True
    if len(np.unique(columns[by][is_known])) < 2:
        raise AtlasError(f"The column {by!r} has under two values. Label more members.")
    times, rows = times_of(columns), np.flatnonzero(is_known)
    return rows if times is None else rows[times[rows].argsort(kind="stable")]


def _classes(values: np.ndarray, units: np.ndarray, by: str, kind: str) -> np.ndarray:
    """Return the label's classes, or none if it is a number."""
    classes = np.unique(values)
    if is_text(values) and kind == "number":
        raise AtlasError(f"The column {by!r} holds text, such as {listing(classes[:1])}.")
    if kind == "auto" and not is_text(values) and len(classes) > 2:
        are_codes = len(classes) <= _MAX_NUMBERED_CLASSES and not (classes % 1).any()
        are_codes = are_codes and all(np.ptp(units[rows]) for rows in rows_by(values))
        kind, other = ("class", "number") if are_codes else ("number", "class")
        log.info(f"{by} is taken as a {kind}. If it is a {other}, set label_kind.")
    if kind != "number" and len(classes) > MAX_CLASSES:
        raise AtlasError(
            f"The column {by!r} has {len(classes):,} classes, which is over the limit of"
            f" {MAX_CLASSES}. Choose another, or join some."
        )
    return classes[:0] if kind == "number" else classes


def _held_out(
    known: MemberTable,
    runs: np.ndarray,
    noun: str,
    folds: np.ndarray,
    labels: np.ndarray,
    choice: LabelChoice,
) -> str:
    """Name the units that are held out. It is an error if they are too few."""
    count = len(np.unique(runs))
    noun = "members" if count == len(runs) else noun
    if count == 1 and folds.any():
        count, noun = len(np.unique(folds)), "stretches of time"
    varies_within = numbers_of([runs, labels], len(runs)).max() > runs.max()
    if count < (2 if varies_within and runs.any() else _MIN_UNITS):
        parts = [*known.named("level"), "MemberId"][0]
        remedy = f", or if the values of {parts} are independent, set runs to {parts}"
        raise AtlasError(
            f"{choice.by} is known for {count} independent unit{'s' * (count != 1)}, which is too"
            f" few to hold some out. Label at least {_MIN_UNITS}"
            f"{remedy * (noun != 'members' and not choice.runs)}."
        )
    return f"{count:,} {noun}"
