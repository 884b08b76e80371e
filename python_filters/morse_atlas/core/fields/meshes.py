"""The meshes of netCDF's conventions: UGRID, CF cells, lists of places, MPAS and HEALPix.

The places of the values become the vertices, so no value is averaged.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.decoding import attribute, decoded
from morse_atlas.core.fields.names import kind_named
from morse_atlas.core.fields.surfaces import Surface, on_unit_sphere

MAX_VERTICES = 2**22

_ANGLE = r"(?i)(^[cve]?|_){}(g|g?itude)?(s?$|_|cell|vertex|edge)"  # As in clon and lonCell.
_NEIGHBOURS = 8


def meshes_in(variables: Mapping[str, Any]) -> dict[Any, Callable[[], Surface]]:
    """Return what makes the surface of each dimension, or length, that lists places."""
    found: dict[Any, Callable[[], Surface]] = {}
    lists = {n: v for n, v in variables.items() if v.ndim == 1 and v.size > 3}
    for name, lon in ((n, v) for n, v in lists.items() if _is_angle(n, v, "lon")):
        for lat in (v for n, v in lists.items() if v.size == lon.size and _is_angle(n, v, "lat")):
            if lat.dims != lon.dims:  # In a file without dimensions, only the length tells.
                found.setdefault(lon.size, partial(_listed, variables, name, lon, lat))
            elif kind_named(str(lon.dims[0])) in ("", "list", "level"):
                found.setdefault(lon.dims[0], partial(_listed, variables, name, lon, lat))
    for name, variable in variables.items():
        stated = variable.attrs
        if "healpix" in (attribute(variable, key) for key in ("grid_mapping_name", "grid_name")):
            found |= _healpix(variables, variable)
        elif "mesh" in stated and "location" in stated and variable.ndim:
            found |= _ugrid(variables, name, variable)
    return found


def _is_angle(name: str, variable: Any, word: str) -> bool:
    if standard := attribute(variable, "standard_name"):
        return standard in (f"{word}gitude", f"{word}itude")
    to = "e" if word == "lon" else "n"
    is_stated = re.match(f"(?i)degrees?_?{to}", attribute(variable, "units"))
    return bool(is_stated or re.search(_ANGLE.format(word), name.rpartition("/")[2]))


def _named(variables: Mapping[str, Any], user: str, variable: Any, key: str) -> list[Any]:
    """Return the variables that an attribute lists, from their user's group or from the root."""
    home = user[: user.rfind("/") + 1]
    found = (variables.get(home + n, variables.get(n)) for n in attribute(variable, key).split())
    return [other for other in found if other is not None]


def _points(x: Any, y: Any, like: tuple[Any, Any]) -> np.ndarray:
    """Return unit vectors. The angles have the units of `like`, or else their range tells."""
    units = attribute(like[0], "units").lower()
    in_radians = "rad" in units if units else np.abs(like[1].values).max() < 1.571
    angles = (decoded(part).values.astype(float) for part in (x, y))
    return on_unit_sphere(*map(np.degrees if in_radians else np.asarray, angles))


def _listed(variables: Mapping[str, Any], name: str, lon: Any, lat: Any) -> Surface:
    points = _points(lon, lat, (lon, lat))
    if name == "lonCell" and "cellsOnVertex" in variables:  # MPAS counts from 1, and 0 is land.
        return _surface(points, variables["cellsOnVertex"].values - 1)
    bounds = [found for part in (lon, lat) for found in _named(variables, name, part, "bounds")]
    has_cells = len(bounds) == 2 and bounds[0].shape[0] == lon.size and bounds[0].shape[-1] > 2
    return _surface(points, corners=_points(*bounds, (lon, lat)) if has_cells else None)  # type: ignore[call-arg]


def _ugrid(variables: Mapping[str, Any], name: str, field: Any) -> dict[Any, Callable[[], Surface]]:
    if not (meshes := _named(variables, name, field, "mesh")):
        return {}
    mesh, location = meshes[0], attribute(field, "location")
    nodes, own = (_named(variables, name, mesh, f"{of}_coordinates") for of in ("node", location))
    linked = "face" if location == "node" else location
    links = _named(variables, name, mesh, f"{linked}_node_connectivity")
    dims = [attribute(mesh, f"{location}_dimension"), *(d for v in own + links for d in v.dims)]
    dim = next((dim for dim in dims if dim in field.dims), field.dims[-1])

    def surface() -> Surface:
        if len(nodes) < 2 or not (links or (location != "node" and own[1:])):
            raise AtlasError(f"It lacks the nodes or the faces of the mesh that {name!r} lies on.")
        is_turned = _is_angle("", nodes[0], "lat") or "_y_" in attribute(nodes[0], "standard_name")
        x, y = nodes[1::-1] if is_turned else nodes[:2]
        units = "" if _is_angle("", x, "lon") else attribute(x, "units") or " "

        def placed(a: Any, b: Any) -> np.ndarray:
            flat = np.column_stack([decoded(a).values, decoded(b).values, np.zeros(a.size)])
            return flat if units else _points(a, b, (x, y))

        points, corners = placed(x, y), None
        if location == "node":
            along = attribute(mesh, "face_dimension")
            return _surface(points, _indices(links[0], along, len(points)), units=units)
        if links:
            corners = points[(indices := _indices(links[0], dim, len(points)))]
            corners[indices < 0] = np.nan
            points = np.nanmean(corners, axis=1)
            points /= 1 if units else np.linalg.norm(points, axis=1, keepdims=True)
        points = placed(*own[1::-1] if is_turned else own[:2]) if own[1:] else points
        return _surface(points, corners=corners if location == "face" else None, units=units)

    return {dim: surface}


def _indices(links: Any, dim: Any, count: int) -> np.ndarray:
    """Return a connectivity as (element, corner), from 0, with -1 for an absent corner."""
    values = np.nan_to_num(links.values, nan=-1) - int(links.attrs.get("start_index", 0))
    values = np.where((values >= 0) & (values < count), values, -1).astype(int)
    return values.T if links.dims[1] == dim else values


def _healpix(variables: Mapping[str, Any], mapping: Any) -> dict[Any, Callable[[], Surface]]:
    level = attribute(mapping, "refinement_level") or attribute(mapping, "level")
    side = int(2 ** float(level) if level else float(attribute(mapping, "healpix_nside") or 0))
    order = attribute(mapping, "indexing_scheme") or attribute(mapping, "healpix_order")

    def surface(pixels: Any) -> Surface:
        if not (0 < 12 * side**2 <= MAX_VERTICES and order.lower()[:4] in ("nest", "ring")):
            raise AtlasError("HEALPix is read in nested or ring order, at one level of up to 9.")
        points = on_unit_sphere(*healpix_centres(side, order.lower() == "ring"))
        points = points if pixels is None else points[pixels.values.astype(int)]
        return _surface(points, is_meshed=True)

    sizes = {dim: size for v in variables.values() for dim, size in v.sizes.items()}
    found = {dim: None for dim, size in sizes.items() if size == 12 * side**2}
    for name, variable in variables.items():  # A part of the globe lists its pixels.
        is_index = attribute(variable, "standard_name") == "healpix_index" or name == "cell"
        if variable.ndim == 1 and (is_index or "grid_name" in variable.attrs):
            found[variable.dims[0]] = variable
    return {dim: partial(surface, pixels) for dim, pixels in found.items()}


def healpix_centres(side: int, in_rings: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the longitudes and latitudes of all pixels (Gorski et al. 2005).

    >>> [part.round().tolist()[3:6] for part in healpix_centres(1, True)]
    [[315.0, 0.0, 90.0], [42.0, 0.0, 0.0]]
    """
    face, pixel = np.divmod(np.arange(12 * side**2), side**2)
    bits = range(side.bit_length())
    x, y = (sum((pixel >> 2 * bit + odd & 1) << bit for bit in bits) for odd in (0, 1))
    x, y = np.divmod(pixel, side) if in_rings else (x, y)
    ring = (2 + face // 4) * side - x - y - 1
    quarter = np.minimum(np.minimum(ring, 4 * side - ring), side)  # A ring has four times as many.
    lon = 45 * ((2 * (face % 4) + (face // 4 != 1)) * quarter + x - y) / quarter % 360
    polar = np.sign(2 * side - ring) * (1 - quarter**2 / (3 * side**2))
    lat = np.degrees(np.arcsin(np.where(quarter < side, polar, (4 - 2 * ring / side) / 3)))
    order = np.lexsort([lon, ring]) if in_rings else slice(None)
    return lon[order], lat[order]


def _surface(
    points: Any, faces: Any = None, corners: Any = None, units: str = "", is_meshed: bool = False
) -> Surface:
    """Join the points by `faces`, or by their cells' `corners`. Only a plane has `units`."""
    if len(points) > MAX_VERTICES or not np.isfinite(points).all():
        raise AtlasError(f"A mesh needs a place for each value, and has at most {MAX_VERTICES:,}.")
    reach = np.zeros(0)
    if corners is not None:
        reach = np.nanmax(np.linalg.norm(corners - points[:, np.newaxis], axis=-1), axis=1)
    fans = np.zeros((0, 3), np.int32)
    if faces is not None:
        fans = np.vstack([faces[:, [0, k - 1, k]] for k in range(2, faces.shape[1])])
        fans = fans[(fans.min(axis=1) >= 0) & np.all(fans != np.roll(fans, 1, 1), axis=1)]
    parts = points.astype(float), fans.astype(np.int32), reach
    return _shared(*(part.tobytes() for part in parts), units, is_meshed)


@lru_cache(2)  # The files of a series repeat their mesh.
def _shared(places: bytes, faces: bytes, radii: bytes, units: str, is_meshed: bool) -> Surface:
    points = np.frombuffer(places).reshape(-1, 3).copy()
    triangles = np.frombuffer(faces, np.int32).reshape(-1, 3).copy()
    if not faces:
        triangles = _triangulated(points, np.frombuffer(radii), bool(units), is_meshed)
    a, b, c = points[triangles.T]
    is_clockwise = (np.cross(b - a, c - a) * ([0, 0, 1] if units else a)).sum(axis=1) < 0
    triangles[is_clockwise] = triangles[is_clockwise, ::-1]
    return Surface(points, triangles, not units, units.strip())


def _triangulated(points: np.ndarray, radii: np.ndarray, is_flat: bool, is_meshed: bool) -> Any:
    """Return the Delaunay triangles, less those that span a gap such as an ocean mesh's land."""
    from scipy.spatial import ConvexHull, Delaunay, KDTree

    if is_flat:
        triangles = Delaunay(points[:, :2] - points[0, :2]).simplices
    else:
        # The centre is on the hull only of a part of the globe, whose back it closes.
        is_solid = np.linalg.matrix_rank(points) == 3
        whole = np.vstack([points, np.zeros(3)])
        hull = ConvexHull(whole).simplices if is_solid else np.zeros((0, 3))
        triangles = hull[(hull < len(points)).all(axis=1)]
        if not is_solid or (len(triangles) < len(hull) and not (len(radii) or is_meshed)):
            raise AtlasError(
                "It lists scattered points that have no cells and do not cover the globe. Save the"
                " mesh as UGRID or .vtu."
            )
    if not len(radii):
        radii = KDTree(points).query(points, [min(_NEIGHBOURS + 1, len(points))])[0][:, 0]
        radii = 1.2 * np.maximum(radii, np.median(radii))
    ends = np.roll(triangles, 1, axis=1)
    lengths = np.linalg.norm(points[triangles] - points[ends], axis=-1)
    return triangles[np.all(lengths < 1.25 * (radii[triangles] + radii[ends]), axis=1)]
