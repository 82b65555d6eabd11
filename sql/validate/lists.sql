-- One row of a ranked table, with a digest of each id, for the schemas in schemas/tables/outputs.py.
select
    {{ digest }}({{ owner }}) as owner,
    {{ digest }}({{ member }}) as member,
    rank,
    {{ value }}
from result.main.{{ table }}
{% if sort %}
order by owner, rank
{% endif %}
