"""How far a map's picture can be trusted."""

import numpy as np

from morse_atlas.core.vectors.neighbours import sample_rows, squared_distances

NEIGHBOURS = 10
_SAMPLE = 500


def trust_in(positions: np.ndarray, latents: np.ndarray) -> dict[str, float]:
    """Both figures are 1 at best, over a sample of members and their ten nearest on the map.

    trustworthiness: Venna and Kaski's; 0.5 is what chance gives.
    neighbours_kept: the share of them that are also among the ten nearest in latent space.
    """
    count = len(latents)
    near = min(NEIGHBOURS, (count - 1) // 2)
    if not near:
        return {"trustworthiness": 1.0, "neighbours_kept": 1.0}
    rows = sample_rows(count, _SAMPLE)
    excess = []
    both = squared_distances(positions[rows], positions), squared_distances(latents[rows], latents)
    for (chunk, on_map), (_, in_latent) in zip(*both, strict=True):
        for row, shown, true in zip(rows[chunk], on_map, in_latent, strict=True):
            shown[row] = true[row] = np.inf
            for distance in true[np.argpartition(shown, near)[:near]]:
                excess.append(max(np.count_nonzero(true < distance) + 1 - near, 0))
    return {
        "trustworthiness": float(1 - 2 * np.mean(excess) / (2 * count - 3 * near - 1)),
        "neighbours_kept": float(np.mean(np.equal(excess, 0))),
    }
