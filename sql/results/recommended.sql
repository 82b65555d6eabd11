-- One row is an item recommended to one user, without its reason.
select rank, item_id, label, recommendations.* exclude (user_id, item_id, rank)
from result.recommendations
inner join result.items using (item_id)
where user_id = {{ user | literal }}
order by rank
