-- One row is a row of a table in the result: its id, the label to print beside it, and any other `texts`.
select
    {{ id | name }} as id,
    {{ table ~ "." ~ label | name if label else "null" }}::varchar as label,
    {% for text in texts | default([]) %}
    {{ text }} as text{{ loop.index0 }},
    {% endfor %}
from result.{{ table }}
