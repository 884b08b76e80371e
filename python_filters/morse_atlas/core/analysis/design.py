"""The relabellings that leave a comparison's members alike if its sides do not differ."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from morse_atlas.core.analysis.tracks import numbers_of, ranks_within


@dataclass(frozen=True, eq=False)
class Design:
    """What a relabelling may do. Members with one number in `blocks` are not independent.

    Blocks that lie wholly on one side trade sides with each other. A block with members on both
    sides swaps them. The members of a block are taken to be in order of time.

    signs: for each member, 1 or -1 for its side, or 0 if it is left out.
    """

    signs: np.ndarray
    blocks: np.ndarray

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many members each side has in each block, as (side, block)."""
        count = self.blocks.max() + 1
        return np.array(
            [np.bincount(self.blocks[self.signs == s], minlength=count) for s in (1, -1)]
        )

    @cached_property
    def is_paired(self) -> np.ndarray:
        return self.sizes.all(axis=0)

    @cached_property
    def whole_signs(self) -> np.ndarray:
        """The side of each block that can trade sides, and 0 for the others."""
        signs = np.sign(self.sizes[0] - self.sizes[1]) * ~self.is_paired
        return signs * (signs.max() > 0 > signs.min())

    @cached_property
    def _counts(self) -> tuple[int, int, int]:
        a, b = (int(np.count_nonzero(self.whole_signs == sign)) for sign in (1, -1))
        return a, b, int(self.is_paired.sum())

    @property
    def relabellings(self) -> int:
        """How many there are; for very many blocks, a lower bound."""
        a, b, paired = self._counts
        return math.comb(a + b, min(a, b, 64)) * 2 ** min(paired, 64)

    def least_p_value(self) -> float:
        """With equal sides, the relabelling that swaps them all ties with the true one."""
        a, b, _ = self._counts
        return min((1 + (a == b)) / self.relabellings, 1)

    def weights(self) -> np.ndarray:
        """For each member, to give the means of whole blocks and the differences in paired ones.

        Means of few members are spread and skewed otherwise than means of many, which would
        pass for a difference. So the side that has more of a block gives only its first members.
        """
        lengths = self.sizes.sum(axis=0)
        medians = [np.median(lengths[self.whole_signs == s]) for s in {*self.whole_signs} - {0}]
        lengths = np.minimum(lengths, math.ceil(min(medians, default=0))) * (self.whole_signs != 0)
        lengths = np.where(self.is_paired, self.sizes.min(axis=0), lengths)[self.blocks]
        ranks = ranks_within(numbers_of([self.blocks, self.signs], len(self.signs)))
        signs = np.where(self.is_paired[self.blocks], self.signs, np.abs(self.signs))
        return signs * (ranks < lengths) / np.maximum(lengths, 1)

    def relabelled(self, permutations: int, seed: int) -> np.ndarray:
        """(relabelling, block) of 1 and -1: whole blocks, then paired. The first is true."""
        whole, (a, b, paired) = self.whole_signs[self.whole_signs != 0], self._counts
        true = np.append(whole, np.ones(paired)).astype(np.int8)
        if self.relabellings <= permutations + 1:
            fewer = 1 if a <= b else -1
            chosen = itertools.combinations(range(a + b), min(a, b))
            trades = [np.where(np.isin(np.arange(a + b), c), fewer, -fewer) for c in chosen]
            swaps = list(itertools.product((1, -1), repeat=paired))
            every = np.array([[*trade, *swap] for trade in trades for swap in swaps], np.int8)
            return np.vstack([true, every[(every != true).any(axis=1)]])
        random, signs = np.random.default_rng(seed), np.tile(true, (permutations + 1, 1))
        random.permuted(signs[1:, : a + b], axis=1, out=signs[1:, : a + b])
        signs[1:, a + b :] = 2 * random.integers(2, size=(permutations, paired), dtype=np.int8) - 1
        return signs
