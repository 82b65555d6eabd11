"""Writes a result's report: one HTML file that works offline."""

from dataclasses import asdict
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.results import Reader
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.report.neighbours import neighbours_page
from nearkin.tasks.results.report.ratings import ratings_page

MARK = '<meta name="generator" content="nearkin">'


def write_report(reader: Reader, title: str, out: Path) -> None:
    _refuse_foreign(out)
    page = ratings_page(reader) if isinstance(reader, RatingsResult) else neighbours_page(reader)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    html = templates.get_template("page.html").render(title=title, page=asdict(page), mark=MARK, plotly=get_plotlyjs())
    with drafted(out, force=True) as draft:
        draft.write_text(html, encoding="utf-8")


def _refuse_foreign(out: Path) -> None:
    if out.is_file():
        with out.open("rb") as file:
            if MARK.encode() in file.read(500):
                return
    if out.exists():
        raise JobError(f"{out} exists and is not a report that nearkin wrote. Choose another --out.")
