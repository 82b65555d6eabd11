"""docs/query.md shows the query that its job really runs. NEARKIN_UPDATE_DOCS=1 rewrites it."""

import logging
import os
import re

import nearkin


def test_the_page_shows_the_query_that_ranks(examples, tmp_path, caplog):
    path = examples.parent / "docs" / "query.md"
    page = path.read_text("utf-8")
    job, shown = re.findall(r"```\w+ [^\n]+\n(.*?)\n```", page, re.DOTALL)
    (tmp_path / "job.yaml").write_text(job.replace("data/", f"{examples}/"))
    with caplog.at_level(logging.DEBUG, "nearkin.sql"):
        nearkin.run(tmp_path / "job.yaml", engine="sql").close()
    [query] = {message for message in caplog.messages if "k nearest targets" in message}
    if os.environ.get("NEARKIN_UPDATE_DOCS"):
        path.write_text(page.replace(f"\n{shown}\n```", f"\n{query}\n```"), "utf-8")
    assert shown == query
