-- One row is an item recommended to one of the asked users, with the codes of both.
select users.code as "user", items.code as item, recommendations.*
from result.recommendations
inner join result.internal.users on recommendations.user_id = users.id
inner join result.internal.items on recommendations.item_id = items.id
{% if users is not none %}
where user_id in ({{ users | map("literal") | join(", ") or "null" }})
{% endif %}
order by "user", rank
