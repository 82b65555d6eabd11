-- One row is one of an item's k nearest, from its neighbours by ratings (`found`) and by content (`alike`).
with content as (
    select source, target, alike.distance, doubt * (1 - alike.distance) as weight
    from alike
    {% if named %}
    -- A named measure's lists are its formula's alone, so content serves only the items that have no list.
    anti join found using (source)
    {% endif %}
),

blended as (
    select
        source,
        target,
        coalesce(found.overlap, 0) as overlap,
        {% if named %}
        coalesce(found.distance, content.distance) as distance,
        coalesce(found.weight, 0) as weight,
        {% else %}
        rounded(coalesce(found.distance, 1) - coalesce(content.weight, 0)) as exact,
        greatest(exact, 0) as distance,
        1 - greatest(exact, 0) as weight,
        {% endif %}
        case
            when content.source is null then 'ratings'
            when found.source is null then 'content'
            else 'blend'
        end as basis
    from found
    full join content using (source, target)
)

select
    source,
    target,
    row_number() over (partition by source order by distance, overlap desc, target)::integer as rank,
    distance,
    overlap,
    weight,
    basis
from blended
qualify rank <= {{ k }}
order by source, rank
