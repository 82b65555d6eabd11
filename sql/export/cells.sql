-- One row of the query, as a sheet's cells: lists and records are JSON, and the types in `as_text` are text.
select
    {% for column, type in types.items() %}
    {% if type.endswith("]") or type.startswith(("STRUCT", "MAP")) %}
    to_json({{ column | name }})::varchar as {{ column | name }},
    {% else %}
    {{ column | name }}{{ "::varchar" if type in as_text }} as {{ column | name }},
    {% endif %}
    {% endfor %}
from ({{ query }})
