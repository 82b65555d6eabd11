-- One key whose row is new, gone or different, and whether the table that was delivered before has a row for it.
create temporary table changed_rows as
select {{ key | map("name") | join(", ") }}, old_rows.{{ key[0] | name }} is not null as was_there
from ({{ new_rows }}) as new_rows
full join old_rows using ({{ key | map("name") | join(", ") }})
where
    {% for column in columns %}
    {{ "or " if not loop.first }}new_rows.{{ column | name }} is distinct from old_rows.{{ column | name }}
    {% endfor %}
