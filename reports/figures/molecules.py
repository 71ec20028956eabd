"""The site's pictures of molecules as matplotlib shapes, so that a gallery stays sharp in print."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from nmrbench.chem.drawing import molecule_svg

_STEP = re.compile(r"([ML]) ?(-?[\d.]+),(-?[\d.]+)|Z")
_LARGEST_SCALE = 0.0085
"""Inches for each unit of the picture, which makes a bond a quarter of an inch."""
# matplotlib's font is wider than the one that the letters were spaced for.
_LETTER_SCALE = 0.92


class _Shape(NamedTuple):
    path: Path
    fill: str
    stroke: str = "none"
    width: float = 0


def molecule_shapes(
    smiles: str, marked: Iterable[int], centre: tuple[float, float], room: tuple[float, float]
) -> PathCollection:
    """A molecule that fits `room`, for axes that are measured in inches with y downwards."""
    picture = ElementTree.fromstring(molecule_svg(smiles, highlight=marked))
    left, top, width, height = map(float, picture.attrib["viewBox"].split())
    scale = min(room[0] / width, room[1] / height, _LARGEST_SCALE)
    place = Affine2D().translate(-left - width / 2, -top - height / 2).scale(scale).translate(*centre)
    shapes = list(_shapes(picture))
    return PathCollection(
        [shape.path.transformed(place) for shape in shapes],
        facecolors=[shape.fill for shape in shapes],
        edgecolors=[shape.stroke for shape in shapes],
        linewidths=[shape.width * scale * 72 for shape in shapes],
        capstyle="round",
        joinstyle="round",
    )


def _shapes(picture: ElementTree.Element) -> Iterator[_Shape]:
    for element in picture.iter():
        given = element.attrib
        match element.tag.rpartition("}")[2]:
            case "circle":
                centre = float(given["cx"]), float(given["cy"])
                yield _Shape(Path.circle(centre, float(given["r"])), given["fill"])
            case "path":
                steps = _STEP.findall(given["d"])
                codes = [
                    {"M": Path.MOVETO, "L": Path.LINETO, "": Path.CLOSEPOLY}[kind] for kind, _, _ in steps
                ]
                path = Path([(float(x or 0), float(y or 0)) for _, x, y in steps], codes)
                yield _Shape(
                    path, given["fill"], given.get("stroke", "none"), float(given.get("stroke-width", 0))
                )
            case "text":
                letters = TextPath((0, 0), element.text or "", float(given["font-size"]) * _LETTER_SCALE)
                upright = Affine2D().scale(1, -1).translate(float(given["x"]), float(given["y"]))
                yield _Shape(letters.transformed(upright), given["fill"])
