-- One row is one of the sources whose nearest neighbour is farthest away.
with names as (
    {{ names }}
),

farthest as (
    select source_id as id, distance
    from result.neighbours
    where rank = 1 and distance > 0
    order by distance desc, source_id
    limit {{ most }}
)

select id, label, distance
from farthest
inner join names using (id)
order by distance desc, id
