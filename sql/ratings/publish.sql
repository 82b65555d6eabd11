-- A ratings result's tables, but for the ranked ones. The tables in `internal` name users and items by code.
create table result.settings as from "fitted.settings";
create table result.internal.taste (kind text, "user" integer, voter integer, weight float);
create table result.internal.votes (kind text, voter integer, item integer, weight float);

{% for name in tables if name not in ("settings", "links") %}
{% set table, _, kind = name.partition(".") %}
{% if table in ("taste", "votes") %}
insert into result.internal.{{ table }} select {{ kind | literal }}, * from "fitted.{{ name }}";
{% else %}
create table result.internal.{{ name | name }} as from "fitted.{{ name }}";
{% endif %}
{% endfor %}

-- A job with no users, or with `recommend: 0`, has ranked none.
create table if not exists result.recommendations (
    user_id text, item_id text, rank integer, score double, prediction double, support integer, basis text
);

{% for view, id, side in [
    ("users", "user_id", "users"), ("items", "item_id", "items"),
    ("source", "id", neighbours_of), ("target", "id", neighbours_of),
] %}
create view result.{{ view }} as
select id as {{ id }}, label, ratings{{ ", unnest(own)" if side in own }} from internal.{{ side }};

{% endfor %}
create view result.ratings as
select users.id as user_id, items.id as item_id, coded.rating
from internal.ratings as coded
inner join internal.users as users on coded."user" = users.code
inner join internal.items as items on coded.item = items.code;
