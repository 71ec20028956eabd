from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmrbench.chem import Peak
from nmrbench.chem.drawing import molecule_svg
from nmrbench.chem.spectrum_drawing import spectrum_svg
from nmrbench.errors import InputError

HOSTILE = "\"><script>alert('x')</script>"


def with_class(svg, name):
    return [node for node in ElementTree.fromstring(svg).iter() if name in node.get("class", "").split()]


def texts(node):
    return [text.text for text in node.findall(".//{*}text")]


def trace_maxima(svg):
    """The (x, height) of each line of the trace."""
    _, steps = with_class(svg, "trace")[0].get("d").split("l")
    x = height = 0
    points = []
    for step in steps.split():
        dx, dy = map(int, step.replace("-", ",-").split(","))
        x, height = x + dx, height - dy
        if dy:
            points.append((x, height))
    triples = zip(points, points[1:], points[2:], strict=False)
    return [point for before, point, after in triples if before[1] < point[1] > after[1]]


def test_a_molecule_shows_its_heteroatoms_bonds_and_highlights():
    svg = molecule_svg("Oc1ccccc1Br", highlight=[0, 1], addressable=True)
    root = ElementTree.fromstring(svg)
    assert sorted("".join(texts(root))) == sorted("OHBr")
    assert sum(path.get("d").count("M") for path in root.findall("{*}g/{*}path")) >= 11
    atoms = with_class(svg, "atom")
    assert [atom.get("data-atom") for atom in atoms] == list("01234567")
    assert with_class(svg, "highlight")[1].get("cx") == atoms[1].get("cx")
    assert svg == molecule_svg("Oc1ccccc1Br", highlight=[1, 0], addressable=True)
    assert len(molecule_svg("Oc1ccccc1Br")) < 1200


def test_a_belt_of_rings_is_drawn_without_walking_every_way_round():
    belt = "c1cc2ccc1" + "-c1ccc(cc1)" * 10 + "-c1ccc-2cc1"
    assert molecule_svg(belt, addressable=True).count('class="atom"') == 72


def test_bad_smiles_is_refused():
    with pytest.raises(InputError):
        molecule_svg("C(C")


def test_text_stays_text():
    assert ElementTree.fromstring(molecule_svg("CCO", label=HOSTILE)).get("aria-label") == HOSTILE
    assert "<script" not in spectrum_svg([Peak(1.0, 3, HOSTILE)], "1H")


@pytest.mark.parametrize(
    ("multiplicity", "couplings", "ratios"),
    [
        ("s", (), [1]),
        ("t", (8,), [1, 2, 1]),
        ("q", (8,), [1, 3, 3, 1]),
        ("dd", (16, 8), [1] * 4),
        ("m", (), [1]),
    ],
)
def test_multiplets_have_first_order_lines(multiplicity, couplings, ratios):
    lines = trace_maxima(spectrum_svg([Peak(4.0, 2, multiplicity, couplings)], "1H", width=9800))
    tallest = max(height for _, height in lines)
    assert [height / tallest for _, height in lines] == pytest.approx(
        [ratio / max(ratios) for ratio in ratios], abs=0.03
    )
    # 8 Hz is 0.02 ppm, and this picture has 4,000 units to the ppm.
    assert lines[-1][0] - lines[0][0] == pytest.approx(80 * (len(ratios) - 1), abs=2)


def test_peaks_keep_their_indexes_and_ratios_are_not_called_protons():
    peaks = [Peak(1.2, 3, "t", (7,)), Peak(4.1, 2, "q", (7,))]
    (marked,) = with_class(spectrum_svg(peaks, "1H", highlight=[1]), "highlight")
    assert (marked.get("data-peak"), texts(marked)) == ("1", ["q 2H", "4.10"])
    assert "2H" not in spectrum_svg(peaks, "1H", relative_integrals=True)


@given(st.lists(st.floats(-20, 240), max_size=30))
def test_labels_never_overlap_or_leave_the_picture(shifts):
    groups = with_class(spectrum_svg([Peak(shift) for shift in shifts], "13C"), "peak")
    places = sorted(float(group.find("{*}line").get("x1")[:-1]) * 3.6 for group in groups)
    assert len(places) == len(shifts)
    assert all(5 < place < 355 for place in places)
    assert all(right - left > 11.9 for left, right in pairwise(places))
