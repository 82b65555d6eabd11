"""Writes a result's report: one HTML file that works offline."""

from pathlib import Path

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.results import Reader
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.report.document import MARK
from nearkin.tasks.results.report.neighbours import NeighboursReport
from nearkin.tasks.results.report.ratings import RatingsReport


def write_report(reader: Reader, title: str, out: Path, where: str | None = None) -> list[str]:
    """Returns the notices that say what it left out."""
    _refuse_foreign(out)
    builder = RatingsReport(reader, where) if isinstance(reader, RatingsResult) else NeighboursReport(reader, where)
    report = builder.build()
    with drafted(out, force=True) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(report.html(title))
    return report.notices


def _refuse_foreign(out: Path) -> None:
    if out.is_file():
        with out.open("rb") as file:
            if MARK.encode() in file.read(500):
                return
    if out.exists():
        raise JobError(f"{out} exists and is not a report that nearkin wrote. Choose another --out.")
