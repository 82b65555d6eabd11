-- Prepares a query so that each table that it reads is a parameter: a JSON list of rows.
prepare {{ statement }} as

with
{% for table, types in tables.items() %}
{{ table | name }} as (
    select unnest(${{ loop.index }}::varchar::json::struct(
        {% for column, type in types.items() %}
        {{ column | name }} {{ type }}{{ "," if not loop.last }}
        {% endfor %}
    )[], max_depth := 2)
){{ "," if not loop.last }}
{% endfor %}

from (
{{ query }}
)
