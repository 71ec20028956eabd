"""A chemical name, read by OPSIN and checked against known compounds, since each errs where the other does not."""

import csv
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from rdkit import Chem

from nmrbench.chem.identity import Structure
from nmrbench.names import known, opsin, respellings
from nmrbench.names.identifiers import from_compound, from_smiles
from nmrbench.names.resolution import Resolution, Route, ambiguous, unresolved

UNKNOWN = unresolved("It is not a name or identifier known offline.")
_NEEDS_LOCANTS = ambiguous("Without more locants, the name fits several compounds.", Route.OPSIN)

# Among this many first synonyms a short one can be trusted. Further down are codes and slang.
_RELIABLE_PLACES = 8
_IMPOSSIBLE = re.compile("unphysical valency|[Vv]alency")
_NOT_ONE_COMPOUND = re.compile(
    r"\b(?:petroleum|oil|spirits?|mixture|mixed|isomers?|derivatives?|polymer|resin|wax|extract|solution|"
    r"solvent|substituted|naphtha|gasoline|kerosene|ligroin|paraffin|poly(?!\w*ic acid)\w+|\w+[ae]nes)\b",
    re.IGNORECASE,
)
# An acetal, aminal or allene is another class of compound, and nobody means one without saying so.
_OTHER_CLASS = Chem.MolFromSmarts("[$([CX4]([O,N,S])[O,N,S,F,Cl,Br,I]),$(C(=C)=C)]")
_ON_A_RING = re.compile(r"Connection of \S+ to (?!(?:meth|eth|prop|but|pent|hex|acet|propion|ethyl)\b)")


def from_common_name(name: str) -> Resolution | None:
    """Abbreviations, and the few names whose use differs from what the rules or PubChem's lists give."""
    meanings = _common_names().get(known.name_key(name))
    if meanings is None:
        return None
    if not meanings:
        return unresolved("It names a class of compounds or a mixture.", Route.SYNONYM)
    route = Route.ABBREVIATION if len(name) < 7 else Route.SYNONYM
    if " | " in meanings:
        return ambiguous(f"It is used for {meanings.replace(' | ', ' and for ')}.", route)
    return from_smiles(opsin.parse(meanings).smiles, route)


def from_name(name: str) -> Resolution:
    name = respellings.tidy(name)
    if (reading := _read(name)) is not UNKNOWN:
        return reading
    for spelling in respellings.rewordings(name):
        if (reading := _read(spelling)) is not UNKNOWN:
            return reading
    # Stereodescriptors that cannot be placed are dropped only where NMR could not contradict them.
    if (flat := respellings.without_stereo(name)) != name:
        reading = from_name(flat)
        if reading.smiles is None or not _has_diastereomers(reading.smiles):
            return reading
        return unresolved("Its stereodescriptors cannot be placed.")
    return UNKNOWN


def _read(name: str) -> Resolution:
    if common := from_common_name(name):
        return common
    parse = opsin.parse(name)
    if not parse.smiles:
        if _IMPOSSIBLE.search(parse.message) or parse is opsin.TOO_COMPLEX:
            return unresolved(parse.message, Route.OPSIN)
        return _from_synonym(name)
    reading = from_smiles(parse.smiles, Route.OPSIN)
    if reading.smiles is None:
        return reading
    structure = Structure.of_smiles(reading.smiles)
    if "." in reading.smiles and structure.ion is None and not _is_hydrate_or_acid_salt(name):
        return _from_synonym(name)
    if parse.ambiguous:
        return _established(name, parse, structure)
    if structure.formula.rstrip("0123456789").endswith("-"):
        return _from_anion(name, parse)
    if known.without_locants(name) == name.lower():
        return _checked(name, reading, structure)
    return reading


def _from_synonym(name: str) -> Resolution:
    if _NOT_ONE_COMPOUND.search(name):
        listings = [listing for listing in known.listings_of(name) if not listing.place]
        return from_compound(listings[0].compound, Route.SYNONYM) if listings else UNKNOWN
    listings = [item for item in known.listings_of(name) if len(name) > 5 or item.place <= _RELIABLE_PLACES]
    best = [listing.compound for listing in listings if not listing.place] or [
        item.compound for item in listings
    ]
    whole = [compound for compound in best if "." not in compound.smiles] or best
    if not whole:
        return UNKNOWN
    if len({compound.skeleton for compound in whole}) > 1:
        return ambiguous("The name is listed for several compounds.", Route.SYNONYM)
    if listings[0].place and _rivals(name, whole[0].skeleton):
        return replace(_NEEDS_LOCANTS, route=Route.SYNONYM)
    return from_compound(whole[0], Route.SYNONYM)


def _established(name: str, parse: opsin.Parse, guess: Structure) -> Resolution:
    """A name that lacks locants stands for a compound only if it is used for that one and no other."""
    listings = known.listings_of(name)
    titled = [listing.compound for listing in listings if not listing.place]
    isomers = [listing.compound for listing in listings if listing.compound.formula == guess.formula]
    if parse.message.endswith(" to eth"):
        isomers += [c for c in known.compounds_named_with_locants(name) if c.formula == guess.formula]
    candidates = titled or ([] if _ON_A_RING.search(parse.message) else isomers)
    candidates = [compound for compound in candidates if not _is_other_class(compound)] or candidates
    if len({compound.skeleton for compound in candidates}) == 1 and not _rivals(name, candidates[0].skeleton):
        return from_compound(candidates[0], Route.SYNONYM)
    return replace(_NEEDS_LOCANTS, formula=guess.formula)


def _checked(name: str, reading: Resolution, structure: Structure) -> Resolution:
    """OPSIN gives no warning when it picks a locant by default ("picoline") or misreads a trivial name."""
    skeleton = structure.constitution[:14]
    listings = known.listings_of(name)
    agreeing = [listing for listing in listings if listing.compound.skeleton == skeleton]
    if agreeing and not agreeing[0].place:
        return reading
    if any(rival.formula == structure.formula for rival in _rivals(name, skeleton)):
        return replace(_NEEDS_LOCANTS, formula=structure.formula)
    others = [listing for listing in listings if listing.compound.formula == structure.formula]
    if agreeing or not others:
        return reading
    if not others[0].place:
        return from_compound(others[0].compound, Route.SYNONYM)
    return ambiguous(f"By the rules it is one compound, but it is also used for {others[0].compound.name}.")


def _from_anion(name: str, parse: opsin.Parse) -> Resolution:
    """OPSIN leaves an acid group that the name does not account for as an anion."""
    if re.search(r"\bmono", name, re.IGNORECASE):
        return from_smiles(parse.smiles.replace("[O-]", "O"), Route.OPSIN)
    if re.match(r"\S+yl", name, re.IGNORECASE) and not name.startswith("("):
        return ambiguous("It may mean an ester, a partial ester or an anion.", Route.OPSIN)
    return unresolved("It names an anion, not a compound.", Route.OPSIN)


def _rivals(name: str, skeleton: str) -> list[known.Compound]:
    """Other compounds whose names differ from this one only by locants."""
    if re.fullmatch(r"[a-z]+yl(?: [a-z]+|amine)", name, re.IGNORECASE):
        return (
            []
            if not re.match(r"tolyl|cresyl|naphthyl|pyridyl|xylyl", name, re.IGNORECASE)
            else _others(name, skeleton)
        )
    return _others(name, skeleton)


def _others(name: str, skeleton: str) -> list[known.Compound]:
    compounds = known.compounds_named_with_locants(name)
    return [c for c in compounds if c.skeleton != skeleton and "." not in c.smiles and not _is_other_class(c)]


def _is_other_class(compound: known.Compound) -> bool:
    mol = Chem.MolFromSmiles(compound.smiles)
    return mol is None or bool(mol.HasSubstructMatch(_OTHER_CLASS))


def _is_hydrate_or_acid_salt(name: str) -> bool:
    return (
        re.search(r"(?:hydrate|salt|hydro[a-z]+ide|(?:ine|ium) [a-z]+(?:ate|ide))$", name, re.IGNORECASE)
        is not None
    )


def _has_diastereomers(smiles: str) -> bool:
    elements = [element.type for element in Chem.FindPotentialStereo(Chem.MolFromSmiles(smiles))]
    return len(elements) > 1 or Chem.StereoType.Bond_Double in elements


@cache
def _common_names() -> dict[str, str]:
    with Path(__file__).with_name("common_names.tsv").open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(
            (line for line in lines if line.strip() and not line.startswith("#")), delimiter="\t"
        )
        return {
            known.name_key(name): "".join(meanings) for names, *meanings in rows for name in names.split("; ")
        }
