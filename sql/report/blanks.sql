-- One row: for each of a table's features, the share of its rows that are blank.
select {% for column in columns %}avg(({{ column }} is null)::int), {% endfor %}

from result.internal.{{ table }}
