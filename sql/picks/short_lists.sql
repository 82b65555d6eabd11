-- One row: how many sources have fewer than k picks.
select (select count(*) from result.internal.source) - count(*)
from result.picks
where rank = {{ k }}
