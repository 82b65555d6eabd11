-- One of the tables that a Ranker gives: the rows that stand from the previous result, then the new ones.
{% if table.startswith("temp.") %}
create temp view {{ table.removeprefix("temp.") }} as
{% else %}
create table result.{{ table }} as
{% endif %}
{% if kept %}
from previous.{{ table }} anti join resume.stale using (source_id)
{{ "union all" if files }}
{% endif %}
{% if files %}
from read_parquet([{{ files | map("literal") | join(", ") }}], hive_partitioning = false)
{% endif %}
