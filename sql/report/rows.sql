-- One row is a row that the report holds: its id, label and texts, in the order of the page.
with names as (
    {{ names }}
)

from names
semi join wanted using (id)
order by {{ order }}
