from pathlib import Path

from nearkin.cli.output import Format, for_programs, print_json, say


def explain(result: Path, source_id: str, target_id: str, /, *, format: Format = "table") -> None:
    """Explain any pair, listed or not, attribute by attribute or rating by rating.

    Parameters
    ----------
    result
        The result file.
    source_id
        The id or the label of a source row.
    target_id
        The id or the label of a target row.
    format
        A table to read, JSON, or CSV of the attributes alone.
    """
    from nearkin.result import Result

    with Result(result) as opened:
        pair = opened.explain(source_id, target_id)
    if format == "json":
        facts = {name: value for name, value in vars(pair).items() if name != "view"}
        print_json(facts | {"attributes": pair.attributes.to_pylist(), "pick": pair.pick and vars(pair.pick)})
    elif format == "csv":
        for_programs(pair.attributes, format)
    else:
        say(*pair.view().parts())
