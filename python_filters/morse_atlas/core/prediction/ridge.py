"""Ridge regression of classes or numbers, for many labellings of the same members at once."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge

from morse_atlas.core.vectors.axes import pca
from morse_atlas.core.vectors.neighbours import sample_rows, standardized

_AXES, _AXES_SAMPLE = 256, 2000
# In units of the members' total variance. It owes nothing to the labels, so a held-out score needs
# no second round of holding out, and one fit serves all relabellings.
_PENALTY = 0.5


def features_of(vectors: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Return all vectors on the labelled rows' leading axes, where those have the variance 1."""
    features = standardized(vectors, vectors[labelled])
    if features.shape[1] > _AXES:
        sample = labelled[sample_rows(len(labelled), _AXES_SAMPLE)]
        features = pca(features, features[sample], min(_AXES, len(sample)))
    spread = features[labelled].var(axis=0, dtype=np.float64).sum() ** 0.5
    return np.asarray(features / (spread or 1), np.float64)


@dataclass(frozen=True)
class Model:
    """Labels are (member, labelling): numbers, or with `classes` so many codes from 0."""

    classes: int = 0

    @property
    def chance(self) -> float:
        return 1 / self.classes if self.classes else 0.0

    def outputs(self, features: np.ndarray, labels: np.ndarray, asked: np.ndarray) -> np.ndarray:
        """Fit, and return for the asked features (member, labelling, output).

        That is the number, or how near each class is. Classes are fitted as columns of 0 and 1, and
        a member is compared with each one's mean fit, so a rare class counts as a common one does.
        """
        if not self.classes:
            return np.reshape(
                Ridge(_PENALTY).fit(features, labels).predict(asked), (len(asked), -1, 1)
            )
        is_of = (labels[..., np.newaxis] == np.arange(self.classes)).astype(float)
        fitted = Ridge(_PENALTY).fit(features, is_of.reshape(len(labels), -1))
        sizes = is_of.sum(axis=0)
        own, found = (
            fitted.predict(rows).reshape(len(rows), *sizes.shape).swapaxes(0, 1)
            for rows in (features, asked)
        )
        # From here on, the labelling is the first axis.
        means = is_of.transpose(1, 2, 0) @ own / sizes.clip(1)[..., np.newaxis]
        weighted = means * (len(labels) / self.classes / sizes.clip(1))[:, np.newaxis]
        offsets = np.where(sizes > 0, (weighted * means).sum(axis=2) / 2, np.inf)
        return np.asarray(found @ weighted.swapaxes(1, 2) - offsets[:, np.newaxis]).swapaxes(0, 1)

    def held_out(self, features: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Return each member's outputs from a fit to the other folds."""
        found = np.empty((*labels.shape, self.classes or 1))
        for fold in np.unique(folds):
            is_out = folds == fold
            found[is_out] = self.outputs(features[~is_out], labels[~is_out], features[is_out])
        return found

    def guesses(self, outputs: np.ndarray) -> np.ndarray:
        return outputs.argmax(axis=-1) if self.classes else outputs[..., 0]

    def scores(self, outputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return each labelling's balanced accuracy, or its R²."""
        guesses = self.guesses(outputs)
        if not self.classes:
            errors = np.square(guesses - labels).mean(axis=0)
            return np.asarray(1 - errors / labels.var(axis=0).clip(1e-12))
        is_of = labels[..., np.newaxis] == np.arange(self.classes)
        hits, sizes = (is_of & (guesses == labels)[..., np.newaxis]).sum(axis=0), is_of.sum(axis=0)
        return np.asarray((hits / sizes.clip(1)).sum(axis=1) / np.count_nonzero(sizes, axis=1))
