-- One row is an id to suggest in place of one that is unknown: the most alike in its id or its label.
with names as (
    {{ names }}
),

folded as (
    select
        *,
        lower(strip_accents({{ wanted | literal }})) as wanted,
        lower(strip_accents(id)) as own_id,
        lower(strip_accents(coalesce(label, ''))) as own_label
    from names
)

select id, label, contains(own_id || ' ' || own_label, wanted) as holds_it
from folded
order by
    holds_it desc,
    greatest(jaro_winkler_similarity(own_id, wanted), jaro_winkler_similarity(left(own_label, 200), wanted)) desc,
    id
limit 3
