"""A name, read by OPSIN and checked against known compounds. Each errs where the other does not."""

import csv
import re
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path

from rdkit import Chem
from rdkit.Chem import rdMolHash

from nmrbench.chem.identity import Structure
from nmrbench.chem.molecules import read_smiles
from nmrbench.names import known, opsin, respellings
from nmrbench.names.identifiers import from_compound, from_smiles
from nmrbench.names.resolution import Resolution, Route, ambiguous, unresolved

UNKNOWN = unresolved("It is not a name or identifier known offline.")
_NEEDS_LOCANTS = ambiguous("Without more locants, the name fits several compounds.", Route.OPSIN)

# Synonyms are listed by how widely they are used. Far down the list are codes, slang and mistakes.
_FOREMOST_PLACES = 3
_RELIABLE_PLACES = 8
_EASILY_MISTAKEN = re.compile(r".{1,5}|[omp]-[a-z]+", re.IGNORECASE)
_NOT_ONE_COMPOUND = re.compile(
    r"\b(?:\w*(?:alkyl|aryl|alkoxy)\w*|petroleum|oil|spirits?|mixture|mixed|isomers?|derivatives?|polymer|"
    r"resin|wax|extract|solution|solvent|substituted|naphtha|gasoline|kerosene|ligroin|paraffin|vinegar|"
    r"benzine|poly(?!\w*ic acid)\w+)\b(?! of)",
    re.IGNORECASE,
)
_SALT_OR_HYDRATE = re.compile(r"(?:hydrate|salt|hydro[a-z]+ide|(?:ine|ium) [a-z]+(?:ate|ide))$", re.I)

# A plain group is bonded at its end: "butyl acetate" never means 2-butyl acetate. Ring groups have no end.
_NAMED_BY_ITS_GROUPS = re.compile(r"(?<!tol|res|hth|rid|fur|ien|xyl)yl(?: ?amine|benzene| [a-z]+)$", re.I)
# These want locants however few of their isomers the lists happen to hold.
_SUBSTITUTED_CHAIN = re.compile(
    r"(?:chloro|bromo|iodo|(?<!per)fluoro|oxy|phenyl|amino|nitro|cyano)(?:prop|but|pent|hex)yl(?: |amine)",
    re.IGNORECASE,
)
_LONG_ALKENE = re.compile(r"[a-z]*(?:dec|cos)[ey]ne", re.IGNORECASE)
_ON_A_RING = re.compile(r"Connection of \S+ to (?!(?:meth|eth|prop|but|pent|hex|acet|propion|ethyl)\b)")
# Nobody means an acetal, aminal, allene or peroxide without saying so: dioxane is not 1,3-dioxane.
_OTHER_CLASS = Chem.MolFromSmarts("[$([CX4]([O,N,S])[O,N,S,F,Cl,Br,I]),$(C(=C)=C),$(OO)]")

_AROMATIC_PARENT = re.compile("benz|phen|anil|anis|tol[uy]|cumen|xyl|naphth|pyri|quinol", re.IGNORECASE)
_SATURATION = re.compile(r"hydro(?!x)|\dH|cyclo|dien|one|oxo|spiro|ylidene|pyran|chrom|fluoren|inden", re.I)
_BROKEN_ARENE = Chem.MolFromSmarts("[$([CX4H0]1*=**=**1),$([CX4H0]1*=***=*1)]")
_ALDEHYDE = Chem.MolFromSmarts("[CH,CH2]=O")
_KETONE = Chem.MolFromSmarts("[#6H0]=O")
_UNFILLED = Chem.MolFromSmarts("[$([#6,#14;+0;v{1-3}]),$([#33+0;v{1-2}]),$([PX3+]=O)]")


def from_common_name(name: str) -> Resolution | None:
    """Abbreviations, and the few names whose use differs from what the rules or PubChem's lists give."""
    meanings = _common_names().get(known.name_key(name).replace(".", ""))
    if meanings is None:
        return None
    if not meanings:
        return unresolved("It names a class of compounds or a mixture.", Route.SYNONYM)
    route = Route.ABBREVIATION if len(name) < 7 else Route.SYNONYM
    if " | " in meanings:
        return ambiguous(f"It is used for {meanings.replace(' | ', ' and for ')}.", route)
    return from_smiles(opsin.parse(meanings).smiles or meanings, route)


def from_name(name: str) -> Resolution:
    name = respellings.tidy(name)
    if re.search("[a-z]{2}(?:[aei]ne|ol|one|ate)s$", name) and from_name(name[:-1]) is not UNKNOWN:
        return ambiguous("A plural names several compounds.", Route.OPSIN)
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
        if "valency" in parse.message or parse is opsin.TOO_COMPLEX:
            return unresolved(parse.message, Route.OPSIN)
        return _from_synonym(name)
    reading = from_smiles(parse.smiles, Route.OPSIN)
    if reading.smiles is None:
        return reading
    structure = Structure.of_smiles(reading.smiles)
    if "." in reading.smiles and structure.ion is None and not _SALT_OR_HYDRATE.search(name):
        return _from_synonym(name)
    if parse.ambiguous:
        return _established(name, parse.message, structure.formula)
    if _is_forced(name, structure.mol):
        return unresolved("No structure can bear its groups at those locants.", Route.OPSIN)
    if "-]" in reading.smiles and Chem.GetFormalCharge(structure.mol) < 0:
        return _from_anion(name, parse.smiles)
    if not re.search(r"\d", name):
        return _checked(name, reading, structure)
    return reading


def _from_synonym(name: str) -> Resolution:
    last_place = (
        0 if _NOT_ONE_COMPOUND.search(name) else _RELIABLE_PLACES if _EASILY_MISTAKEN.fullmatch(name) else inf
    )
    listings = [listing for listing in known.listings_of(name) if listing.place <= last_place]
    listings = [listing for listing in listings if not _lacks_hydrogen(listing.compound)]
    if not listings:
        return UNKNOWN
    compounds = [listing.compound for listing in listings if not listing.place or listings[0].place]
    compounds = [c for c in compounds if "." not in c.smiles and c.is_neutral] or compounds
    if len({compound.skeleton for compound in compounds}) > 1:
        return ambiguous("The name is listed for several compounds.", Route.SYNONYM)
    chosen = compounds[0]
    if listings[0].place and _has_rival(name, chosen.skeleton, chosen.formula):
        return replace(_NEEDS_LOCANTS, route=Route.SYNONYM, formula=chosen.formula)
    if name.lower().endswith("acid") and not chosen.is_neutral and "+" not in chosen.smiles:
        return from_smiles(chosen.smiles.replace("[O-]", "O"), Route.SYNONYM)
    return from_compound(chosen, Route.SYNONYM)


def _established(name: str, warning: str, formula: str) -> Resolution:
    """A name that lacks locants stands for a compound only if it is in use for that one and for no other."""
    listings = known.listings_of(name)
    last_place = _FOREMOST_PLACES if _ON_A_RING.search(warning) else inf
    compounds = [listing.compound for listing in listings if not listing.place] or [
        listing.compound
        for listing in listings
        if listing.compound.formula == formula and listing.place <= last_place
    ]
    if not compounds and warning.endswith((" to eth", "meth to prop")):
        compounds = [c for c in known.compounds_named_with_locants(name) if c.formula == formula]
    compounds = [compound for compound in compounds if not _is_other_class(compound)] or compounds
    is_sole = len({compound.skeleton for compound in compounds}) == 1 and not _LONG_ALKENE.fullmatch(name)
    if is_sole and not _has_rival(name, compounds[0].skeleton, compounds[0].formula):
        return from_compound(compounds[0], Route.SYNONYM)
    return replace(_NEEDS_LOCANTS, formula=formula)


def _checked(name: str, reading: Resolution, structure: Structure) -> Resolution:
    """OPSIN gives no warning when it picks a locant by default ("picoline") or misreads a trivial name."""
    listings, isomers = known.listings_of(name), known.compounds_named_with_locants(name)
    if (
        "-" not in name
        and _SUBSTITUTED_CHAIN.search(name)
        and not any(listing.place <= 1 for listing in listings)
    ):
        return replace(_NEEDS_LOCANTS, formula=structure.formula)
    if not listings and not isomers:
        return reading
    skeleton = structure.constitution[:14]
    agreeing = [listing for listing in listings if listing.compound.skeleton == skeleton]
    # "Acetylsalicylic acid" is a whole name of aspirin, whereas "butanol" is "1-butanol" cut short.
    if agreeing and (not agreeing[0].place or all(isomer.skeleton != skeleton for isomer in isomers)):
        return reading
    others = [] if agreeing else [listing for listing in listings if _disputes(listing.compound, structure)]
    if (
        others
        and others[0].place <= 1
        and not _has_rival(name, others[0].compound.skeleton, structure.formula)
    ):
        return from_compound(others[0].compound, Route.SYNONYM)
    if not _NAMED_BY_ITS_GROUPS.search(name) and _has_rival(name, skeleton, structure.formula):
        return replace(_NEEDS_LOCANTS, formula=structure.formula)
    if others:
        return ambiguous(
            f"By the rules it is one compound, but it is also used for {others[0].compound.name}."
        )
    return reading


def _disputes(compound: known.Compound, structure: Structure) -> bool:
    """A salt, an ion, or the same atoms with hydrogen elsewhere, is only the lists' way of drawing it."""
    mol = read_smiles(compound.smiles) if compound.is_neutral and "." not in compound.smiles else None
    graph = rdMolHash.HashFunction.ElementGraph
    return mol is not None and rdMolHash.MolHash(mol, graph) != rdMolHash.MolHash(structure.mol, graph)


def _from_anion(name: str, smiles: str) -> Resolution:
    """OPSIN leaves an acid group that the name does not account for as an anion."""
    if re.search(r"\bmono", name, re.IGNORECASE):
        return from_smiles(smiles.replace("[O-]", "O"), Route.OPSIN)
    # A half ester says "mono" or "hydrogen", so "ethyl oxalate" is the old name of diethyl oxalate.
    if (
        re.fullmatch(r"(?!di|tri)[a-z]+yl [a-z]+ate", name, re.IGNORECASE)
        and (free := smiles.count("[O-]")) < 4
    ):
        return _read(("", "di", "tri", "tetra")[free] + name) if free else UNKNOWN
    if re.fullmatch(r"[a-z]+yl[a-z]+ate", name, re.IGNORECASE):
        return _as_ester(name)
    listed = UNKNOWN if name.lower().endswith("ate") else _from_synonym(name)
    return unresolved("It names an anion, not a compound.", Route.OPSIN) if listed is UNKNOWN else listed


def _as_ester(name: str) -> Resolution:
    """A missing space, unless the name is also used for the acid, as "phenylacetate" is."""
    compounds = [listing.compound for listing in known.listings_of(name)]
    for alkyl in re.finditer("yl", name, re.IGNORECASE):
        ester = _read(f"{name[: alkyl.end()]} {name[alkyl.end() :]}")
        if ester.smiles and {c.skeleton for c in compounds} == {
            Structure.of_smiles(ester.smiles).constitution[:14]
        }:
            return ester
    return ambiguous("It may mean an ester or an anion.", Route.OPSIN)


def _has_rival(name: str, skeleton: str, formula: str) -> bool:
    """Whether an isomer is known by this name with locants."""
    return any(
        compound.formula == formula and compound.skeleton != skeleton and not _is_other_class(compound)
        for compound in known.compounds_named_with_locants(name)
    )


def _is_forced(name: str, mol: Chem.Mol) -> bool:
    """OPSIN makes 1,1-dichlorobenzene a cyclohexadiene, and propan-1-one an aldehyde, rather than fail."""
    if (
        _AROMATIC_PARENT.search(name)
        and not _SATURATION.search(name)
        and mol.HasSubstructMatch(_BROKEN_ARENE)
    ):
        return True
    return (
        bool(re.search(r"[ae]n(?:-1-)?one$", name))
        and mol.HasSubstructMatch(_ALDEHYDE)
        and not mol.HasSubstructMatch(_KETONE)
    )


def _lacks_hydrogen(compound: known.Compound) -> bool:
    """The lists hold groups such as benzyl, and have lost the hydrogens of silanes and phosphites."""
    mol = read_smiles(compound.smiles) if "[" in compound.smiles else None
    return mol is not None and bool(mol.HasSubstructMatch(_UNFILLED))


def _is_other_class(compound: known.Compound) -> bool:
    mol = Chem.MolFromSmiles(compound.smiles)
    return mol is None or bool(mol.HasSubstructMatch(_OTHER_CLASS))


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
