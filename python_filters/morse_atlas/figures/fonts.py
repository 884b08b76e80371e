"""Fonts for users' text in any script, from among those that are installed."""

import hashlib
from functools import cache
from pathlib import Path

from matplotlib import ft2font, get_data_path
from matplotlib.font_manager import FontEntry, fontManager

from morse_atlas.core.cache import cache_folder
from morse_atlas.core.files import staged

# By keyword, since the order of its fields differs between versions of Matplotlib.
_DEFAULT_FONT = FontEntry(
    fname=str(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")), name="DejaVu Sans"
)
_UNITS_PER_EM = 2048
_ASCII = "".join(map(chr, range(32, 127)))


@cache
def _characters(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, ft2font.FT2Font(path).get_charmap()))
    except (OSError, RuntimeError):  # Matplotlib's list outlives a font that was removed.
        return frozenset()


def fonts_for(text: str) -> list[FontEntry]:
    """Return the usual font, and then others for the characters that it lacks."""
    fonts = [_DEFAULT_FONT]
    missing = {*filter(str.isprintable, text)} - _characters(_DEFAULT_FONT.fname)
    for font in _candidates() if missing else ():
        if found := missing & _characters(font.fname):
            fonts.append(font)
            missing -= found
        if not missing:
            break
    return fonts


def _candidates() -> list[FontEntry]:
    """List upright sans-serif fonts first, and no last-resort font, which has only boxes."""
    installed = [font for font in fontManager.ttflist if "Resort" not in font.name]
    return sorted(installed, key=lambda f: (f.style != "normal", "Sans" not in f.name, f.name))


def font_file_for(text: str) -> Path:
    """Return one file with all characters of a text, since VTK cannot fall back on others."""
    fonts = fonts_for(text)
    if len(fonts) == 1:
        return Path(_DEFAULT_FONT.fname)
    characters = "".join(sorted({*text, *_ASCII}))
    name = hashlib.sha256(f"{characters}{[font.fname for font in fonts]}".encode()).hexdigest()
    path = cache_folder() / "fonts" / f"{name[:16]}.ttf"
    if not path.exists():
        with staged(path.parent) as scratch:
            _write_font(scratch / path.name, characters, fonts)
    return path


def _write_font(path: Path, characters: str, fonts: list[FontEntry]) -> None:
    """Write a TrueType font that has each character from the first font with a glyph for it."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.transformPen import TransformPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen
    from fontTools.ttLib import TTFont

    glyphs, advances = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": _UNITS_PER_EM // 2}
    names: dict[int, str] = {}
    for font in fonts:
        with TTFont(font.fname, fontNumber=0, lazy=True) as source:
            theirs, outlines = source.getBestCmap(), source.getGlyphSet()
            scale = _UNITS_PER_EM / source["head"].unitsPerEm
            for code in sorted({*map(ord, characters)} & theirs.keys() - names.keys()):
                drawing, pen = DecomposingRecordingPen(outlines), TTGlyphPen(None)
                outlines[theirs[code]].draw(drawing)
                drawing.replay(TransformPen(Cu2QuPen(pen, 1), (scale, 0, 0, scale, 0, 0)))
                names[code] = name = f"u{code:05X}"
                glyphs[name] = pen.glyph()
                advances[name] = round(scale * outlines[theirs[code]].width)
    builder = FontBuilder(_UNITS_PER_EM)
    builder.setupGlyphOrder([*glyphs])
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(
        {n: (advances[n], getattr(glyphs[n], "xMin", 0)) for n in glyphs}
    )
    builder.setupHorizontalHeader(ascent=1900, descent=-480)
    builder.setupNameTable({"familyName": "Morse Atlas Labels", "styleName": "Regular"})
    builder.setupPost()
    builder.save(path)


def is_ours(path: Path) -> bool:
    """Tell whether `font_file_for` gave this file, and not the user."""
    return path == Path(_DEFAULT_FONT.fname) or cache_folder() in path.parents
