-- One row is a distinct pair of the attribute `a`'s features, with their distance.
select s, t, {{ a.formula("s", "t") }} as distance
{% if crossed %}
from (select distinct {{ a.s }} as s from sources), (select distinct {{ a.t }} as t from targets)
{% else %}
from (select distinct {{ a.s }} as s, {{ a.t }} as t from pairs)
{% endif %}
where s is not null and t is not null
