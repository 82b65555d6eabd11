-- One row: how many targets or items are in no list, a few of those, and the ones in the most lists.
with names as (
    {{ names }}
),

counted as (
    select id, label, coalesce(times, 0) as times
    from names
    left join listed using (id)
)

select
    count(*) filter (times = 0) as unlisted,
    coalesce(min_by({'id': id, 'label': label}, id, 3) filter (times = 0), []) as examples,
    coalesce(min_by({'id': id, 'label': label, 'times': times}, (-times, id), {{ most }}) filter (times > 0), []) as most
from counted
