-- One row is a source, with what its neighbours' `labels` suggest: their weighted mean, or the winner of their vote.

with labelled as (
    select source_id, rank, distance, value
    from result.neighbours
    join labels using (target_id)
    where value is not null
),

-- A neighbour counts 1 / distance. Where some are at 0, they count alike and the others not at all.
weighted as (
    select *, if(min(distance) over (partition by source_id) = 0, (distance = 0)::double, 1 / distance) as weight
    from labelled
),

{% if amounts %}
estimates as (
    select source_id, sum(weight * value order by rank) / sum(weight order by rank) as prediction, count(*) as support
    from weighted
    group by source_id
)
{% else %}
votes as (
    select source_id, arg_min(value, rank) as value, sum(weight order by rank) as weight, min(rank) as rank, count(*) as voters
    from weighted
    group by source_id, lower(value::varchar)
),

-- A tie goes to the value of the nearer neighbour.
estimates as (
    select source_id, arg_max(value, (weight, -rank)) as prediction, sum(voters) as support
    from votes
    group by source_id
)
{% endif %}

select source_id, prediction, coalesce(support, 0)::integer as support
from sources
left join estimates using (source_id)
order by place
