-- One row to deliver, in types that the other database takes, and in the order of its key.
select
    {% for column, type in types.items() %}
    {{ "to_json" if column in nested and type == "varchar" }}({{ column | name }})::{{ type }} as {{ column | name }},
    {% endfor %}
from ({{ query }})
{% if key %}
order by {{ key | map("name") | join(", ") }}
{% endif %}
