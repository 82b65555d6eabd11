from pathlib import Path


def report(result: Path, /, *, out: Path | None = None, where: str | None = None) -> None:
    """Write a result's report: one HTML file that works offline.

    Parameters
    ----------
    result
        The result file.
    out
        The file to write. Default: the result's name with .html.
    where
        An SQL condition that chooses the sources, users or items whose lists it holds.
    """
    from nearkin.result import Result

    out = out or result.with_suffix(".html")
    with Result(result) as opened:
        notices = opened.report(out, where=where)
    print(f"Wrote {out}", *notices, sep="\n")
