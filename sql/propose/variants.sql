-- The one row has, for each column, the fewest and the most different values that a product has in it.

with products as (
    select
        {% for column in columns %}
        count(distinct {{ column | name }}) as values_{{ loop.index }},
        {% endfor %}
    from {{ table | name }}
    group by {{ product | name }}
)

select
    {% for column in columns %}
    [min(values_{{ loop.index }}), max(values_{{ loop.index }})],
    {% endfor %}
from products
