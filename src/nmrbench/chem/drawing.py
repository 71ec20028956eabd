"""Pictures of molecules. The same input gives the same bytes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape

from rdkit import Chem
from rdkit.Chem import rdCoordGen, rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from nmrbench.chem.molecules import is_belt, to_mol

# Dark enough to read on white and on the highlight.
_INK = (0.11, 0.13, 0.17)
_ELEMENT_COLOURS = {
    -1: _INK,
    7: (0.10, 0.30, 0.80),
    8: (0.78, 0.13, 0.13),
    **dict.fromkeys((9, 17), (0.05, 0.48, 0.25)),
    **dict.fromkeys((15, 16, 34), (0.62, 0.42, 0.0)),
    35: (0.55, 0.25, 0.10),
    53: (0.48, 0.15, 0.62),
}
_HIGHLIGHT = (1.0, 0.85, 0.52)

_PATH = re.compile(
    r" d='([^']*)' style='fill:([^;]*);[^']*?stroke:([^;]*);stroke-width:([\d.]*)px([^']*)'",
)
_ELLIPSE = re.compile(r"<ellipse cx='([^']*)' cy='([^']*)' rx='([^']*)'[^>]*?fill:([^;]*);")
_TEXT = re.compile(r"<text x='([^']*)' y='([^']*)'[^>]*?font-size:(\d+)px[^>]*?fill:(#\w+)' >([^<]*)<")


def molecule_svg(
    structure: str | Chem.Mol,
    *,
    highlight: Iterable[int] = (),
    addressable: bool = False,
    label: str | None = None,
) -> str:
    """An SVG element, to inline or to save, whose size follows the molecule's. CSS may scale it.

    `highlight` holds indexes of `Chem.MolFromSmiles`. With `addressable`, each atom lies on a
    `<circle class="atom" data-atom="INDEX">` that is transparent until a page gives it a `fill`.
    `label` is what a screen reader says.
    """
    mol = to_mol(structure)
    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1, -1, -1, True)
    _draw(drawer, mol, highlight)
    margin = 8
    width, height = drawer.Width() + 2 * margin, drawer.Height() + 2 * margin
    points = [drawer.GetDrawCoords(atom) for atom in range(mol.GetNumAtoms() if addressable else 0)]
    targets = "".join(
        f'<circle class="atom" data-atom="{atom}" cx="{at.x:.1f}" cy="{at.y:.1f}" r="10" fill="transparent"/>'
        for atom, at in enumerate(points)
    )
    highlights, ink = _compact(drawer.GetDrawingText())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="molecule" role="img" '
        f'aria-label="{escape(label or "Chemical structure")}" width="{width}" height="{height}" '
        f'viewBox="{-margin} {-margin} {width} {height}">{highlights}{targets}'
        f'<g pointer-events="none" stroke-linecap="round" stroke-linejoin="round" '
        f'font-family="Helvetica,Arial,sans-serif">{ink}</g></svg>'
    )


def _draw(drawer: rdMolDraw2D.MolDraw2D, mol: Chem.Mol, highlight: Iterable[int]) -> None:
    atoms = sorted(set(highlight))
    bonds = [
        bond.GetIdx()
        for atom in atoms
        for bond in mol.GetAtomWithIdx(atom).GetBonds()
        if bond.GetBeginAtomIdx() == atom and bond.GetEndAtomIdx() in atoms
    ]
    mol = Chem.Mol(mol)
    if is_belt(mol):
        rdCoordGen.AddCoords(mol)
        rdDepictor.NormalizeDepiction(mol, canonicalize=0)
    else:
        rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    rdDepictor.StraightenDepiction(mol)
    options = drawer.drawOptions()
    options.clearBackground = False
    options.minFontSize = 14
    options.bondLineWidth = 1.5
    options.setAtomPalette(_ELEMENT_COLOURS)
    options.setHighlightColour(_HIGHLIGHT)
    options.singleColourBonds = True
    options.singleColourWedgeBonds = True
    options.setSymbolColour(_INK)
    options.highlightRadius = 0.45
    options.padding = 0.02
    drawer.DrawMolecule(mol, highlightAtoms=atoms, highlightBonds=bonds)
    drawer.FinishDrawing()


def _compact(svg: str) -> tuple[str, str]:
    """RDKit's highlights and its ink, with one element for each style, which is much smaller."""
    highlights = "".join(
        f'<circle class="highlight" cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>'
        for x, y, radius, fill in _ELLIPSE.findall(svg)
    )
    paths: defaultdict[tuple[str, str, str, bool], list[str]] = defaultdict(list)
    for steps, fill, stroke, width, rest in _PATH.findall(svg):
        paths[fill, stroke, width, "dasharray" in rest].append(steps.replace(" L ", "L").replace("M ", "M"))
    ink = ""
    for (fill, stroke, width, dashed), parts in paths.items():
        shape = f'<path d="{"".join(parts)}" fill="{fill}"'
        if float(width) == 0:
            highlights += f"{shape}/>"
        else:
            dashes = ' stroke-dasharray="2 3"' if dashed else ""
            ink += f'{shape} stroke="{stroke}" stroke-width="{width}"{dashes}/>'
    for x, y, size, fill, letters in _TEXT.findall(svg):
        ink += f'<text x="{x}" y="{y}" font-size="{size}" fill="{fill}">{letters}</text>'
    return highlights, ink
