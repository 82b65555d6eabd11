-- PostgreSQL. One row of the query, in types that the driver knows. Columns go by their place, as names may repeat.
select
    {% for cast in casts %}
    c{{ loop.index0 }}{{ cast }}{{ "," if not loop.last }}
    {% endfor %}
from ({{ query }}) as input (c{{ range(casts | length) | join(", c") }})
{% if order %}
order by input.c{{ order | join(", input.c") }}
{% endif %}
