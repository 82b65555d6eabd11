import openpyxl
import pytest

import nearkin


@pytest.mark.parametrize(("sheet", "nearest"), [("First", ["b", "a"]), ("Second", ["a", "b"])])
def test_a_sheet_is_one_table_whether_or_not_it_is_named(tmp_path, sheet, nearest):
    book = openpyxl.Workbook()
    book.active.title = "First"
    for row in [["id", "x"], ["a", 1], ["b", 2]]:
        book.active.append(row)
    other = book.create_sheet("Second")
    for row in [["id", "y"], ["a", 1], ["b", 2]]:
        other.append(row)
    book.save(path := tmp_path / "book.xlsx")
    attributes = {"x": {"type": "numeric", "target": "x" if sheet == "First" else "y"}}
    job = {"source": path, "target": {"path": path, "sheet": sheet}, "attributes": attributes, "k": 1}

    assert nearkin.neighbours(**job)["target_id"].to_pylist() == nearest
    with nearkin.run(job, out=tmp_path / "a.duckdb") as result:
        assert result.explain("a", "a").dropped_by == (["exclude_self"] if sheet == "First" else [])
