-- PostgreSQL. One row: whether each of these numeric columns holds only whole numbers that fit a decimal.
select
    {% for place in places %}
    bool_and(c{{ place }} = trunc(c{{ place }}) and abs(c{{ place }}) < 1e38){{ "," if not loop.last }}
    {% endfor %}
from ({{ query }}) as input (c{{ range(width) | join(", c") }})
