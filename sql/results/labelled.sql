-- One row is an id whose label is the wanted text, whatever its case, accents and kind of apostrophe.
{% macro folded(text) %}translate(lower(strip_accents(trim({{ text }}))), '‘’“”', $$''""$$){% endmacro %}

with names as (
    {{ names }}
),

matches as (
    select id, label, label = {{ wanted | literal }} as is_exact
    from names
    where {{ folded("label") }} = {{ folded(wanted | literal) }}
)

select id, label
from matches
qualify is_exact = max(is_exact) over ()
order by id
