-- One of the tables that a Ranker gives: the rows that stand from the previous result, then the new ones.
{% if table.startswith("temp.") %}
create temp view {{ table.removeprefix("temp.") }} as
{% else %}
create table result.{{ table }} as
{% endif %}
{% if kept %}
(
    from previous.{{ table }} as kept anti join resume.stale using (source_id)
    {% if table != "internal.source" %}
    -- A join shuffles its rows, and the check of the draft is quick only where each list is in one piece.
    order by kept.rowid
    {% endif %}
)
{{ "union all" if files }}
{% endif %}
{% if files %}
from read_parquet([{{ files | map("literal") | join(", ") }}], hive_partitioning = false)
{% endif %}
