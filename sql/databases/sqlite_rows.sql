-- SQLite. One row of the query, with one type for each column.
-- The driver guesses the types from the first rows, which may be blank, so a row of zeros goes first to show them.
with nearkin_input (c{{ range(types | length) | join(", c") }}) as ({{ query }})

select
    {% for type in types %}
    cast(0 as {{ type }}){{ "," if not loop.last }}
    {% endfor %}
union all
select * from (
    select
        {% for type in types %}
        cast(nullif(c{{ loop.index0 }}, '') as {{ type }}){{ "," if not loop.last }}
        {% endfor %}
    from nearkin_input
    {% if order %}
    order by c{{ order | join(", c") }}
    {% endif %}
)
