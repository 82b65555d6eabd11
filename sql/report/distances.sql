-- One row is a band of distances, with how many first-ranked pairs and how many of all listed pairs lie in it.
with extent as (
    select min(distance) as low, (max(distance) - min(distance)) / {{ bands }} as width from result.{{ table }}
),

banded as (
    -- The farthest pairs join the last band, and so do not stand alone in one more.
    select rank, low, width, if(width = 0, 0, least(floor((distance - low) / width), {{ bands - 1 }})) as band
    from result.{{ table }}, extent
)

select low + band * width as start, low + (band + 1) * width as stop, count(*) filter (rank = 1), count(*)
from banded
group by band, low, width
order by band
