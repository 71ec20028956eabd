"""From a response to the text of its answer."""

import re


def extract_answer(response: str) -> str | None:
    """The last answer that a response commits to, or None."""
    found = re.findall(r"### Start answer ###(.*?)### End answer ###|<answer>(.*?)</answer>", response, re.S)
    return ("".join(found[-1]) if found else response).strip() or None


def split_ranked(answer: str) -> list[str]:
    """The entries of a ranked list, best first. Any other answer is a list of one."""
    return re.findall(r"^\s*\d+[.)]\s+(.*)$", answer, re.M) or [answer]
