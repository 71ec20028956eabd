"""What the commands that build a site share."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from nmrbench.cli._console import print_json

if TYPE_CHECKING:
    from nmrbench.reports import Site


def print_site(site: "Site", as_json: bool, **more: object) -> None:
    if as_json:
        return print_json({**more, **asdict(site)})
    if site.withheld:
        print(f"Left out as simulated, or as too few people: {', '.join(map(repr, site.withheld))}")
    absent = f" {len(site.absent)} more need other data: figures.html says which." if site.absent else ""
    print(f"Wrote {site.pages:,} pages and {site.figures} figures.{absent}")
    return print(f"Open {site.index}")
