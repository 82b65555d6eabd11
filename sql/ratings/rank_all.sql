-- One row is one of the k nearest targets of a source, found by joining the sources' entries with every target's.
{% set terms = {
    "xy": "x * y", "x": "x", "y": "y", "xx": "x * x", "yy": "y * y",
    "absolute": "abs(x - y)", "squared": "(x - y) * (x - y)",
} %}
with shared as (
    select
        sources.source,
        postings.target,
        sources.feature,
        {% if formula == "pearson" %}
        -- A shift changes no correlation. One by the first shared ratings keeps the sums' digits far from 0.
        sources.value::double - first_value(sources.value::double) over pair as x,
        postings.value::double - first_value(postings.value::double) over pair as y
        {% else %}
        sources.value::double as x,
        postings.value::double as y
        {% endif %}
    from sources
    inner join postings on sources.feature = postings.feature
    window pair as (partition by sources.source, postings.target order by sources.feature)
),

pairs as (
    select
        source,
        target,
        {% for sum in sums %}
        -- Fractions are added in the compiled search's order, so that the last digit is the same.
        sum({{ terms[sum] }}{{ "" if whole_numbers else " order by feature" }}) as {{ sum }},
        {% endfor %}
        count(*)::double as n
    from shared
    group by source, target
    having count(*) >= {{ min_overlap }}
),

sums as (
    select *
    from pairs
    anti join barred using (source, target)
    {% if "xx" not in sums %}
    inner join source_norms using (source)
    inner join target_norms using (target)
    {% endif %}
),

{% include "ratings/score.sql" %},

nearest as (
    select source, min_by({target: target, distance: distance, overlap: overlap, weight: weight},
        (distance, -overlap, target), {{ k }}) as pairs
    from scored
    group by source
),

listed as (
    select source, generate_subscripts(pairs, 1)::integer as rank, unnest(pairs, recursive := true)
    from nearest
)

select source, target, rank, distance, overlap, weight
from listed
order by source, rank
