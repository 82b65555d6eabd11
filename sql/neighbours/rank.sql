-- One row is one of a source's k nearest targets. The pairs are a cross join, or the index's shortlist.
{% set crossed = not shortlisted %}

with pairs as not materialized (
    from {{ "shortlist" if shortlisted else "targets cross join sources" }}
    {% if crossed and job.exclude %}
    anti join (select source_row, unnest(excluded) as target_row from sources) using (source_row, target_row)
    {% endif %}
),

{% include "neighbours/distance_steps.sql" %},

places as (
    -- One integer orders the pairs by distance and then by target, and reduces far quicker than a struct would.
    select
        source_row,
        billionths({% filter indent(8) %}{% include "neighbours/total.sql" %}{% endfilter %})::{{ integer }} * {{ target_count }} + target_row as place
    from attribute_distances
    {% if job.drops_self %}
    where target_row <> own_row
    {% endif %}
),

nearest as (
    select source_row, min(place, {{ k }}) as places
    from places
    group by source_row
    order by source_row
),

ranked as (
    select source_row, unnest(places) as place, generate_subscripts(places, 1) as rank
    from nearest
)

select
    source_row,
    (place % {{ target_count }})::integer as target_row,
    rank::integer as rank,
    (place // {{ target_count }})::double / 1e9 as distance
from ranked
{% if job.max_distance is not none %}
where distance <= {{ job.max_distance | literal }}
{% endif %}
