-- One row is a pair in the list of an owner that the report has chosen.
with lists as (
    {{ lists }}
)

from lists
semi join chosen on owner = chosen.id
where rank <= {{ ranks }}
