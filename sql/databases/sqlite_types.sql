-- SQLite. One row: for each column of the query, the narrowest type that holds all its values. Empty text is blank.
-- Numbers sort before text, and text before blobs, so the greatest value has the widest type.
with nearkin_input (c{{ range(width) | join(", c") }}) as ({{ query }})

select
    {% for place in range(width) %}
    {% set widest = "typeof(max(nullif(c%d, '')))" % place %}
    iif({{ widest }} = 'integer' and max(typeof(c{{ place }}) = 'real'), 'real', {{ widest }}){{ "," if not loop.last }}
    {% endfor %}
from nearkin_input
