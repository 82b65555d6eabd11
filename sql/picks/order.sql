-- One row for each pair of every pool, in the order in which `capacity` offers them.
-- Sources and targets are numbered in the order of their ids.
select pair
from pairs
order by score, source_number, target_row
