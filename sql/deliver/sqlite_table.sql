-- SQLite. A new table. SQLite keeps the statement's text, and with it the comment that marks the table as nearkin's.
create table {{ name | name }} ( /* {{ mark }} */
    {% for column, type in types.items() %}
    {{ column | name }} {{ type }}{{ "," if key or not loop.last }}
    {% endfor %}
    {% if key %}
    primary key ({{ key | map("name") | join(", ") }})
    {% endif %}
){{ " without rowid" if key }}
