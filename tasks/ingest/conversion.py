"""Turns a table's parts into typed columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.threads import ahead
from nearkin.tasks.ingest.cells import offsets, plain
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.ingest.names import ROW, locate, mentioned, stored_names
from nearkin.tasks.ingest.parsing.formats import SAMPLE, Survey, decide
from nearkin.tasks.ingest.parsing.numbers import signed_degrees
from nearkin.tasks.ingest.parsing.values import present, read_values
from nearkin.tasks.ingest.readers.arrow_types import mended, storable
from nearkin.tasks.ingest.sheet import MAX_CELL_BYTES, Flaw, Part, Sheet, cell_too_large, folded
from nearkin.tasks.ingest.table import Table
from nearkin.tasks.ingest.where import used_as_values


class Conversion:
    """Reads the parts in the formats that their first rows suggest.

    Where a later row overturns a format, `stale` is set and the parts stop. The reading goes on to the end, to learn
    all that it can, and must then be done again.
    """

    def __init__(self, table: Table, sheets: list[Sheet], spec: Input, needs: Sequence[ColumnSpec]) -> None:
        self.table, self.sheets, self.spec, self.asked = table, sheets, spec, needs
        table.point = all(sheet.point for sheet in sheets)
        headers = sheets[0].headers
        # DuckDB finds a name in any case, but not in_stock under the header "In Stock".
        known = {header.strip().lower() for header in headers}
        loose = [word for word in mentioned(spec.where) if word.lower() not in known]
        places = locate(headers, [*(need.column for need in needs), *loose], table.label)
        self.names = stored_names(headers, places)
        table.names = {column: self.names[place] for column, place in places.items()}
        readings: dict[int, dict[object, ColumnSpec]] = defaultdict(dict)
        for need in needs:
            if need.column in places:
                readings[places[need.column]].setdefault((need.kind, tuple(need.blanks)), need)
        self.needs = [list(readings[place].values()) for place in range(len(self.names))]
        self._in_query = set(map(folded, [*mentioned(spec.where), *mentioned(spec.sql)]))
        self._worked_on = set(map(folded, [*used_as_values(spec.where), *mentioned(spec.sql)]))
        self.forget()

    def forget(self) -> None:
        """Discards what the rows so far have shown."""
        self.surveys: dict[int, list[tuple[ColumnSpec | None, Survey]]] = {}
        self.stale = True
        self._learnt: set[tuple[int, Survey]] = set()

    def tables(self, threads: int = 1) -> Iterator[pa.Table]:
        """One reading. It gives at least one table, if only an empty one."""
        self.stale, self.table.rows, self.table.places, self.table.findings = False, 0, [], []
        for sheet in self.sheets:
            for part in ahead(sheet.parts(), threads):
                part = part if sheet.typed else part.without_empty_rows()
                if len(part.rows):
                    converted = self._convert(part, sheet.label)
                    if not self.stale:
                        yield converted
        if not self.table.rows:
            yield self._convert(Part([pa.array([], pa.string())] * len(self.names), []), self.table.label)

    def finish(self) -> None:
        """Tells the table what the last reading found."""
        first, *others = (sheet.guessed for sheet in self.sheets)
        self.table.guessed |= first if all(other == first for other in others) else {}
        for place, surveys in self.surveys.items():
            for need, survey in surveys:
                if need and not survey.optional:
                    self.table.styles[self.names[place], need.kind] = survey.style
                # Left as text, such a column would be compared as text.
                if survey.ambiguity and (folded(self.names[place]) in self._in_query or not survey.optional):
                    self.table.faults.append(survey.fault(self.table.label, self.names[place]))
                elif survey.has_zeros and survey.format.kind == "number":
                    self.table.fix_places(self.names[place], *survey.places)

    def _is_used(self, place: int) -> bool:
        """Where nothing is asked of a table yet, as when a job is being proposed, any column may be used."""
        return bool(self.needs[place]) or not self.asked or folded(self.names[place]) in self._in_query

    def _note(self, flaw: Flaw, part: Part, rows: np.ndarray) -> None:
        """Makes a finding of the flaw, unless it is in a column that the job does not use."""
        needs = [] if flaw.place is None else self.needs[flaw.place]
        if flaw.place is None or self._is_used(flaw.place):
            flawed = np.isin(part.rows, list(flaw.texts))
            texts = pa.array([flaw.texts[row] for row in np.asarray(part.rows)[flawed]], pa.string())
            column = needs[0].column if needs else None
            self.table.findings.append(Finding(column, flaw.problem, flaw.remedy, rows[flawed], texts))

    def _convert(self, part: Part, label: str) -> pa.Table:
        first = self.table.rows + 1
        rows = np.arange(first, first + len(part.rows))
        self.table.places.append((first, label, part.rows))
        self.table.rows += len(rows)
        for flaw in [*part.flaws, *([] if self.sheets[0].typed else part.repeats_of(self.sheets[0].headers))]:
            self._note(flaw, part, rows)
        columns = [self._cleaned(place, column, rows) for place, column in enumerate(part.columns)]
        if not self.surveys and first == 1:
            self.surveys = {place: self._surveys(place, column) for place, column in enumerate(columns)}
            for place, surveys in self.surveys.items():
                for _, survey in surveys:
                    survey.learn(columns[place][:SAMPLE])
            self._decide()
        typed, changed = self._typed(columns, rows)
        while changed:
            self.stale |= first > 1
            typed, changed = self._typed(columns, rows)
        return pa.table([*typed, rows], names=[*self.names, ROW])

    def _cleaned(self, place: int, column: pa.Array, rows: np.ndarray) -> pa.Array:
        needs = self.needs[place]
        if self.sheets[0].typed and not needs:
            column = mended(column, check_text=self.spec.data is None)
        if needs or self.spec.missing_value:
            column = plain(column)
        column = storable(column)
        if needs and len(rows):
            self.table.file_types[self.names[place]] = column.type
        is_limited = self._is_used(place) or not self.sheets[0].typed
        if is_limited and isinstance(column, pa.StringArray) and column.nbytes > MAX_CELL_BYTES:
            sizes = np.diff(offsets(column))
            if sizes.max() > MAX_CELL_BYTES:
                raise cell_too_large(f"{self.table.label}: {self.table.place(rows[sizes.argmax()])}")
        # A placeholder such as 0 or -1 may well be somebody's id.
        if any(need.kind == "id" for need in needs):
            return column if pa.types.is_nested(column.type) else read_values(column, "id")
        if column.type == pa.string() and (hemispheres := max((need.hemispheres for need in needs), default="")):
            column = signed_degrees(column, hemispheres)
        blanks = self.spec.missing_value
        # `where` must see NaN and an attribute's own placeholders as the blanks that they are in a text file.
        if filtered := self._in_query and folded(self.names[place]) in self._in_query and column.type != pa.string():
            blanks = [*blanks, *(needs[0].blanks if len(needs) == 1 else ())]
        return present(column, "any", blanks) if blanks or filtered else column

    def _surveys(self, place: int, column: pa.Array) -> list[tuple[ColumnSpec | None, Survey]]:
        needs, typed = self.needs[place], self.sheets[0].typed
        if column.type != pa.string():
            return []
        pointed = any(place in sheet.pointed for sheet in self.sheets)
        spec = self.spec.model_copy(update={"decimal": "."}) if pointed else self.spec
        # A table that no job reads yet, and a column that a query works on, are typed as far as they can be.
        keep_zeros = bool(self.asked) and folded(self.names[place]) not in self._worked_on
        if not needs:
            return [] if typed else [(None, Survey(None, spec, spec.missing_value, keep_zeros=keep_zeros))]
        kinds = {"number", "date", "boolean", "vector", "endpoint"} | (
            set() if typed or len(needs) > 1 else {"text", "list", "any"}
        )
        return [
            (need, Survey(need.kind, spec, [*need.blanks, *spec.missing_value], keep_zeros=keep_zeros))
            for need in needs
            if need.kind in kinds
        ]

    def _decide(self) -> bool:
        """Whether any format changed."""
        surveys = [survey for column in self.surveys.values() for _, survey in column]
        before = [(survey.format, survey.style) for survey in surveys]
        decide(surveys, self.table.point)
        return before != [(survey.format, survey.style) for survey in surveys]

    def _typed(self, columns: list[pa.Array], rows: np.ndarray) -> tuple[list[pa.Array], bool]:
        """The columns in their present formats, and whether what they hold has changed one."""
        typed, findings, changed = list(columns), [], False
        start = int(rows[0]) if len(rows) else 0
        for place, surveys in self.surveys.items():
            for need, survey in surveys:
                texts, values = survey.read(columns[place])
                missed = values.null_count > texts.null_count
                if (missed or survey.open) and (start, survey) not in self._learnt:
                    self._learnt.add((start, survey))
                    unit = survey.unit
                    survey.learn(columns[place])
                    changed |= unit != survey.unit
                elif missed and survey.optional:
                    survey.misses.pop(survey.format, None)
                if len(self.needs[place]) <= 1:
                    typed[place] = values
                    if missed and need and not survey.optional:
                        unread = pc.and_(texts.is_valid(), values.is_null())
                        findings.append(Finding.unread(need, rows[np.array(unread)], texts.filter(unread)))
        changed |= self._decide()
        if not changed:
            self.table.findings += findings
        return typed, changed
