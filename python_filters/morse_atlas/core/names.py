"""Users' names and numbers as they stand in sentences, legends and captions."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from numbers import Integral

EXACT_WHOLE = 2**53  # Every whole number up to this is a float.


def listed(names: Iterable[object]) -> str:
    """Join names with commas. They are quoted if one holds a separator itself.

    >>> print(listed([1, 3]), "and", listed(["Paris, Texas", "Rome"]))
    1, 3 and "Paris, Texas", "Rome"
    """
    texts = [*map(str, names)]
    is_ambiguous = any(mark in text for text in texts for mark in ",;")
    return ", ".join(f'"{text}"' if is_ambiguous else text for text in texts)


def shortened(names: Iterable[object], most: int) -> list[str]:
    """Cut the middle out of names of more than `most` letters, but keep different ones different.

    Names that would look alike keep the place where they part. If that is not enough, they stay
    whole.

    >>> shortened(["control, high resolution, member 1", "short"], 16)
    ['control…member 1', 'short']
    >>> shortened(["experiment with 2 K of warming", "experiment with 4 K of warming"], 16)
    ['expe…h 2 K o…ing', 'expe…h 4 K o…ing']
    """
    texts = [*map(str, names)]
    alike: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        cut = f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"
        alike.setdefault(cut if len(text) > most else text, []).append(text)
    short = {}
    for cut, group in alike.items():
        differ = (k for k, letters in enumerate(zip_longest(*group)) if len({*letters}) > 1)
        start, end = max(next(differ, 0) - most // 8, 0), max(most // 4, 2)
        for text in group:
            middle = text[start : start + most - 2 * end - 1]
            parted = f"{text[:end]}…{middle}…{text[1 - end :]}"
            short[text] = cut if len(group) == 1 else parted
    uses = Counter(short.values())
    return [short[text] if uses[short[text]] == 1 else text for text in texts]


def number_text(value: float, digits: int = 6) -> str:
    """Round a number to significant digits. A whole one may be an id or a date, and keeps all.

    >>> number_text(20190301.0), number_text(2**60), number_text(0.1 + 0.2)
    ('20190301', '1152921504606846976', '0.3')
    """
    if isinstance(value, Integral) or (abs(value) <= EXACT_WHOLE and value == int(value)):
        return str(int(value))
    return f"{value:.{digits}g}"
