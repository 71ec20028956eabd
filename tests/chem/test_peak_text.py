import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmrbench.chem import Peak, format_peaks, parse_peaks
from nmrbench.chem.peak_text import find_solvent, parse_peak_lists
from nmrbench.errors import InputError

PROTONS = (
    Peak(7.315, 2, "m", span=(7.28, 7.35)),
    Peak(6.91, 1, "dd", (8.2, 2.1)),
    Peak(2.36, 3, "s"),
)

STYLES = {
    "acs": "1H NMR (400 MHz, CDCl3) δ 7.35–7.28 (m, 2H), 6.91 (dd, J = 8.2, 2.1 Hz, 1H), 2.36 (s, 3H).",
    "integral first": "δH (400.13 MHz; CDCl3) 7.28-7.35 (2 H, m), 6.91 (1 H, dd, J 8.2, 2.1), 2.36 (3 H, s)",
    "no spaces": "δ7.35−7.28(m,2H),6.91(dd,J=8.2,2.1Hz,1H),2.36(s,3H)ppm",
    "assigned": "7.35~7.28 (m, 2H, H-2, 6), 6.91 (dd, 1H, J = 8.2 and 2.1 Hz, 4'-H), 2.36 [s, 3H, C(O)CH3]",
    "named couplings": "7.35‒7.28 (m, 2H); 6.91 (dd, ³J(H,H) = 8.2 Hz, J4,6 2.1 Hz, 1H); 2.36 (s, 3H, 2-CH₃)",
    "no J": "7.35 to 7.28 (m, 2H), 6.91 (dd, 8.2, 2.1 Hz, 1H), and 2.36 (singlet, 3H)",
    "pattern outside": "1H NMR, δ, ppm (J, Hz): 7.28–7.35 m (2H), 6.91 d.d (1H, J = 8.2, 2.1), 2.36 s (3H)",
    "no brackets": "7.35-7.28, m, 2H; 6.91, dd, J = 8.2, 2.1 Hz, 1H; 2.36, s, 3H",
    "decimal commas": "7,35-7,28 (m, 2H); 6,91 (dd, J = 8,2, 2,1 Hz, 1H); 2,36 (s, 3H)",
    "latex": r"${}^{1}\mathrm{H}$ NMR $\delta$ 7.35 - 7.28 (m, 2H, $\mathrm{ArH}^2$), "
    r"6.91 (dd, $J = 8.2$, 2.1~Hz, 1H), 2.36 (s, 3H)",
    "html": "<sup>1</sup>H NMR: 7.35&ndash;7.28 (m, 2H), 6.91 (dd, <i>J</i> = 8.2, 2.1 Hz, 1H), 2.36 (s, 3H)",
    "lines": "- 7.35-7.28 (m, 2H)\n- 6.91 (dd, *J* = 8.2, 2.1 Hz, 1H)\n- 2.36 (s, 3H)",
    "run-on integrals": "7.35-7.28 (m, 2H-Ar), 6.91 (dd, J = 8.2, 2.1 Hz 1H), 2.36 (s 3H)",
    "unclosed": "1H NMR (400 MHz, CDCl3 δ 7.35-7.28 (m, 2H, 6.91 (dd, J = 8.2, 2.1 Hz, 1H), 2.36 (s, 3H",
    "unopened": "7.35-7.28 (m, 2H), 6.91 dd, J = 8.2, 2.1 Hz, 1H), 2.36 (s, 3H)",
    "lost dash": "7.35 7.28 (m, 2H), 6.91 (dd, J = 8.2, 2.1 Hz, 1H), 2.36 (s, 3H)",
    "scanned delta": "1H NMR (CDCl3): 87.35-7.28 (m, 2H), 6.91 (dd, J = 8.2, 2.1 Hz, lH), 2.36 (s, 3H)",
    "paragraph": "Oil (0.52 g, 3.1 mmol, 74%), mp 41.5 °C. 1H NMR δ 7.35–7.28 (m, 2H), 6.91 (dd, J = 8.2, "
    "2.1 Hz, 1H), 2.36 (s, 3H).13C NMR δ 21.3, 12.1. 19F NMR δ -2.5 (s). Anal. Calcd: C, 7.50; H, 4.10.",
}


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_every_style_gives_the_same_peaks(text):
    assert parse_peaks(text, "1H") == PROTONS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.1 (br s, 1H), 3.2 (bs, 1H), 2.0 (br, 2H)", "4.10 (br s, 1H), 3.20 (br s, 1H), 2.00 (br, 2H)"),
        (
            "2.9 (hept, 1H), 2.1 (quint, 2H), 1.5 (app dh, 2H)",
            "2.90 (sept, 1H), 2.10 (p, 2H), 1.50 (dsext, 2H)",
        ),
        ("4.6 (ABq, Δν = 20.5 Hz, JAB = 12.0 Hz, 2H)", "4.60 (m, J = 12.0 Hz, 2H)"),
        ("3.6 (t, J2,3 = J3,4 = 9.4 Hz, 1H, H-3, 5)", "3.60 (t, J = 9.4 Hz, 1H)"),
        ("3.6 (d, J = 8, 2 H), 1 (t, 3H)", "3.60 (d, J = 8.0 Hz, 2H), 1.00 (t, 3H)"),
        (
            "1.4, 1.3 (2 s, 6H), 0.9 and 0.8 (each 3H, s)",
            "1.40 (s, 3H), 1.30 (s, 3H), 0.90 (s, 3H), 0.80 (s, 3H)",
        ),
        ("7.1 (s, 0.4H, minor), 7.0 (m, 4H Ar + 1H NH)", "7.10 (s, 0.4H), 7.00 (m, 5H)"),
        ("5.1, 5.0 (ABq, J = 12 Hz, 2H)", "5.10 (m, J = 12.0 Hz, 1H), 5.00 (m, J = 12.0 Hz, 1H)"),
        ("1H NMR (1.5:1 rotamers) δ 3.2 (s, 1,5H); [M+H]+ 23.1", "3.20 (s, 1.5H)"),
        ("3.2 (s, 2H), dr 2.5:1, as in the literature.12", "3.20 (s, 2H)"),
        ("3.4 (m, 4H, including 3.35 (s, 3H))", "3.40 (m, 4H)"),
        ("7.1 (d, 2), 6.8 (d, 2), 3.7 (s, 3)", "7.10 (d, 2H), 6.80 (d, 2H), 3.70 (s, 3H)"),
        ("7.1 (d, 2), 6.8 (d, 3), 3.7 (s, 7)", "7.10 (d), 6.80 (d), 3.70 (s)"),
        (
            "0.1 (s, 9H), −0.05 (s, 3H), -2.8–-2.9 (m, 2H)",
            "0.10 (s, 9H), -0.05 (s, 3H), -2.80 to -2.90 (m, 2H)",
        ),
    ],
)
def test_proton_conventions(text, expected):
    assert format_peaks(parse_peaks(text, "1H"), "1H") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("13C{1H} NMR (100.6 MHz, CDCl3, 77.16 ppm) δ 171.2, 128, 14.", "171.2, 128.0, 14.0"),
        ("171,128,14", "171.0, 128.0, 14.0"),
        ("171,2; 128,4; 14,1", "171.2, 128.4, 14.1"),
        (
            "162.5 (d, 1JC–F = 245.1 Hz), 115 (dd, J = 21, 3 Hz)",
            "162.5 (d, J = 245.1 Hz), 115.0 (dd, J = 21.0, 3.0 Hz)",
        ),
        ("131.0 d (JPC 9.6), 124.1 (q, 272.0)", "131.0 (d, J = 9.6 Hz), 124.1 (q, J = 272.0 Hz)"),
        ("128.5 (2C), 127.1 (2 × CH), 126.0 (x3), 125.2 (2-C)", "128.5 (2C), 127.1 (2C), 126.0 (3C), 125.2"),
        ("30.1–29.5 (m, 8C), 18.2, –4.5", "30.1–29.5 (m, 8C), 18.2, -4.5"),
        ("170.1 (s), 128.3 (d), 61.0 (t), 14.2 (q)", "170.1, 128.3, 61.0, 14.2"),
        ("52.1 (minor: 52.4), 22.7 (2 signals missing)", "52.1, 52.4, 22.7"),
        ("52.1 (52.4), 31.0 (C(CH3)3, 28.2, 14.0", "52.1, 52.4, 31.0, 28.2, 14.0"),
        ("δ 140.2, 21.0; HRMS m/z 121.0648. 3.2. Synthesis of the amide", "140.2, 21.0"),
        ("δ 140.2, 21.0. 3.2. Synthesis of the amide", "140.2, 21.0"),
    ],
)
def test_carbon_conventions(text, expected):
    assert format_peaks(parse_peaks(text, "13C"), "13C") == expected


@pytest.mark.parametrize(
    ("text", "nucleus", "place"),
    [
        ("7.2 (d, 2H), 6.1x (s, 1H)", "1H", "6.1x"),
        ("7.2 (d, 2H), 6.l5 (s, 1H)", "1H", "6.l5"),
        ("7.2 (d, 2H), 5.7.59 (s, 1H)", "1H", "59"),
        ("7.2 (d, 2H), (s, 3H)", "1H", "(s, 3H)"),
        ("1H NMR δ (s, 3H), 2.1 (d, 2H)", "1H", "(s, 3H)"),
        ("7.2 (d, 2H), illegible, 2.1 (s, 3H)", "1H", "illegible"),
        ("7.33-729 (m, 2H)", "1H", "729"),
        ("7.5 (m, 5H, 7.4 (d, 2H))", "1H", "7.4"),
        ("7.2 dd, J = 8.0, 2.0, 1H", "1H", "J = 8.0"),
        ("160.1, 1501, 14.2", "13C", "1501"),
        ("160.1, 12 7.0", "13C", "12 7.0"),
        ("18.2 -4.5", "13C", "18.2 -4.5"),
        ("13C NMR δ 21.3, 14.1", "1H", "no 1H peaks"),
        ("1H NMR (400 MHz, CDCl3): see Table 2", "1H", "no 1H peaks"),
        ("J = 7.2 Hz", "1H", "no 1H peaks"),
        ("", "13C", "no 13C peaks"),
        ("7.2 (s)", "19F", "nucleus"),
        ("7.2, " * 5000, "1H", "20,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_names_the_place(text, nucleus, place):
    with pytest.raises(InputError, match=re.escape(place)):
        parse_peaks(text, nucleus)


def test_a_second_list_is_not_dropped_or_merged():
    text = "1H NMR (C6D6) δ 4.2 (br, 2H). 1H NMR 65 °C (C6D6) δ 4.1 (s, 2H)"
    with pytest.raises(InputError, match=r"second starts at 4\.1"):
        parse_peaks(text, "1H")
    assert [peaks[0].shift for peaks in parse_peak_lists(text, "1H")] == [4.2, 4.1]


def test_the_solvent_comes_from_the_heading_alone():
    assert find_solvent("1H NMR (400.1 MHz, (CD₃)₂SO) δ 7.2 (s, 1H, D2O exch.)") == "DMSO-d6"
    assert find_solvent("δ 7.2 (s, 1H, D2O exch.)") is None


def test_ratios_are_not_written_as_protons():
    text = format_peaks([Peak(2.1, 1.46, "s")], "1H", relative=True)
    assert text == "2.10 (s, rel. area 1.46)"
    assert parse_peaks(text, "1H")[0].protons == 1.46


hundredths = st.integers(-150, 1500).map(lambda value: value / 100)
coupling = st.integers(5, 600).map(lambda value: value / 10)


@st.composite
def proton_peaks(draw):
    low, protons = draw(hundredths), draw(st.integers(1, 30))
    pattern = draw(
        st.sampled_from([["m"], ["s"], ["d"], ["d", "d"], ["t", "d"], ["d", "sept"], ["d", "d", "p"]])
    )
    if pattern == ["m"]:
        high = round(low + draw(st.integers(1, 40)) / 100, 2)
        return Peak(round((low + high) / 2, 6), protons, "m", span=(low, high))
    couplings = () if pattern == ["s"] else tuple(draw(coupling) for _ in pattern)
    return Peak(low, protons, "".join(pattern), couplings, broad=draw(st.booleans()))


peak_lists = st.lists(proton_peaks(), min_size=1, max_size=8).map(tuple)


@given(peak_lists, st.sampled_from(["", "δH: "]))
def test_formatting_round_trips(peaks, heading):
    assert parse_peaks(heading + format_peaks(peaks, "1H"), "1H") == peaks


@given(peak_lists, st.sampled_from([r"\(", r"\)", ", ", " Hz", "J = "]), st.data())
def test_one_slip_never_silently_changes_the_shifts(peaks, lost, data):
    text = f"1H NMR (400 MHz, CDCl3) δ {format_peaks(peaks, '1H')}"
    start, end = data.draw(st.sampled_from([match.span() for match in re.finditer(lost, text)] or [(0, 0)]))
    try:
        read = parse_peaks(f"{text[:start]} {text[end:]}", "1H")
    except InputError:
        return
    assert [peak.shift for peak in read] == [peak.shift for peak in peaks]


@given(st.lists(st.sampled_from([*"()[],.;:-–~ J=Hδ$\\²x", "1", "7.25", "Hz", "dd", "1H NMR"])).map("".join))
def test_any_text_gives_peaks_or_a_message(text):
    try:
        assert parse_peaks(text, "1H")
    except InputError as error:
        assert "1H" in str(error)
