-- Gives each of a column's values that `spellings` lists its new spelling.
create or replace table {{ table | name }} as
select stored.* replace (coalesce(spellings.new, stored.{{ column | name }}::varchar) as {{ column | name }})
from {{ table | name }} as stored
left join spellings on trim(stored.{{ column | name }}::varchar) = spellings.old
order by stored.{{ row }}
