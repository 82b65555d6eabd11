-- One row is a row of a table in the result: its id, its label and any other columns, all as text. 2008.0 is written 2008.
{% macro as_text(column) -%}
    if(typeof({{ column }}) in ('DOUBLE', 'FLOAT'), regexp_replace({{ column }}::varchar, '\.0$', ''), {{ column }}::varchar)
{%- endmacro %}
select
    own.{{ id | name }} as id,
    {{ as_text("own." ~ label | name) if label else "null::varchar" }} as label,
    {% for column in columns | default([]) %}
    {{ as_text("own." ~ column | name) }} as text{{ loop.index0 }},
    {% endfor %}
from result.{{ table }} as own
