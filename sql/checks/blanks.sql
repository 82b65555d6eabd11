-- One row: the share of a table's rows that are blank, for each of these columns. An empty list is a blank.
select
    {% for column, type in columns.items() %}
    avg(({{ column | name }} is null{{ " or len(" ~ column | name ~ ") = 0" if type.endswith("]") }})::integer),
    {% endfor %}
from {{ database }}.main.{{ table }}
