-- One row is a source or a target: its id, label and texts, with its features.
with texts as (
    {{ texts }}
)

select texts.*, {{ features | join(", ") }}
from texts
inner join result.internal.{{ side }} on {{ side }}_id = texts.id
