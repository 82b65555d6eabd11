"""Finds the files that a table's path names: one, those of a pattern, or those of a folder."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.delivery import is_postgres
from nearkin.schemas.job.inputs import Input, is_url, without_secrets
from nearkin.schemas.wording import nearest
from nearkin.tasks.common.paths import literal_brackets, matching
from nearkin.tasks.ingest.storage import File, reaching, remote

__all__ = ["File", "find_files"]
# Below the fixed part of a pattern, these hold no rows: Excel's lock files, Spark's markers and drafts, and the folders
# in which nearkin keeps its own work and its Parquet output.
_NO_DATA = re.compile(
    r"(^|/)(~\$[^/]*|_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|\.[^/]*\.crc)$"
    r"|(^|/)(_temporary|_spark_metadata|[^/]*\.unfinished|[^/]*\.tables-[0-9a-f]{32})/"
)
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")


def find_files(spec: Input) -> list[File]:
    """The files of a table, in order of name. Only `*` and `?` make a path a pattern."""
    path = str(spec.path)
    if is_postgres(path):
        return []
    if is_url(path):
        is_folder = path.endswith("/") and not path.startswith("http")
        is_one = not is_folder and "*" not in path.partition("?")[0]
    else:
        is_folder, is_one = Path(path).is_dir(), Path(path).exists() and not Path(path).is_dir()
    if is_one:
        return [File(path, PurePosixPath(without_secrets(path)).name)]
    root = path.rstrip("/") + "/" if is_folder else path[: re.split(r"[*?]", path)[0].rfind("/") + 1]
    found = _matches(root, "**/*" if is_folder else path.removeprefix(root))
    _refuse_versioned(root, found)
    if is_folder:
        found = [name for name in found if re.search(r"\.parquet$|(^|/)part-\d[^/]*$|=[^/]*/[^/]*$", name)]
    if found:
        return [File(root + name, name, _partitions(name)) for name in found]
    if is_folder:
        shown = without_secrets(root)
        raise JobError(f"{shown} is a folder with no Parquet files. Name a file, or a pattern such as {shown}*.csv.")
    beside = [] if is_url(path) else [other.name for other in Path(path).parent.glob("*")]
    remedy = nearest(Path(path).name, beside) or "Correct the path in the job, which is relative to the job file."
    raise JobError.without_data(f"{without_secrets(path)}: there is no such file. {remedy}")


def _matches(root: str, pattern: str) -> list[str]:
    """The paths below the root of the files that match and may hold rows."""
    if is_url(root):
        with reaching(root + pattern):
            system, folder = remote(root)
            # A scheduled run must see the files that came since the last one.
            system.invalidate_cache()
            folder = folder.rstrip("/") + "/"
            entries = system.glob(literal_brackets(folder + pattern), detail=True)
        names = [name.removeprefix(folder) for name, entry in entries.items() if entry["type"] == "file"]
    else:
        names = [name for name in matching(pattern, Path(root)) if Path(root, name).is_file()]
        # The link to a result's Parquet output has an ordinary name, but its target has not.
        names = [name for name in names if ".tables/" not in name or not _NO_DATA.search(_resolved(root, name))]
    return sorted(name for name in names if not _NO_DATA.search(name))


def _resolved(root: str, name: str) -> str:
    return str(Path(root, name).resolve()).removeprefix(str(Path(root).resolve()))


def _refuse_versioned(root: str, names: list[str]) -> None:
    """Such a folder also holds the files of rows that have since been changed or deleted."""
    has_log = not is_url(root) and Path(root, "_delta_log").is_dir()
    if has_log or any(re.search(r"^_delta_log/|^metadata/.*\.metadata\.json$", name) for name in names):
        raise JobError(
            f"{without_secrets(root)} is a Delta Lake or Iceberg table, whose files may hold deleted rows. "
            "Export its present rows as Parquet."
        )


def _partitions(name: str) -> dict[str, str | None]:
    """The columns that folders such as country=de stand for."""
    pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if "=" in folder[1:])
    return {unquote(key): None if value in _NO_VALUE else unquote(value) for key, value in pairs}
