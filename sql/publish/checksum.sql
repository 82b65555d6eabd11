-- One row for each table: a text that changes with any edit to its rows.
{% for table in tables %}
select count(*) || ':' || coalesce(sum(hash(*columns(*))), 0)
from {{ database }}.{{ table.schema | name }}.{{ table.name | name }}
{{ "union all" if not loop.last }}
{% endfor %}
