"""The codes that participants and the instructor sign in with."""

import re
import secrets
import unicodedata

# Crockford's base 32, which has no I, L, O or U to misread.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


def new_code(groups: int = 3) -> str:
    """Each group of four characters holds 20 random bits."""
    return normalise_code("".join(secrets.choice(_ALPHABET) for _ in range(4 * groups)))


def normalise_code(typed: str) -> str:
    """A code as it is stored, whatever case, spacing and look-alike letters it was typed with."""
    characters = unicodedata.normalize("NFKC", typed).upper().translate(_LOOKALIKES)
    return "-".join(re.findall(".{1,4}", re.sub("[^0-9A-Z]", "", characters)))


def new_pseudonym() -> str:
    # The letter keeps spreadsheets from reading it as a number.
    return "p" + "".join(secrets.choice(_ALPHABET) for _ in range(7)).lower()
