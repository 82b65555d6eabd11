-- Adds to the result the input tables, the stored distances of the listed values, and the view `contributions`.
{% set crossed = false %}

{% for side, rows in {"source": job.source, "target": job.target}.items() if rows %}
create table result.main.{{ side }} as
select
    {% if rows.id is none %}
    {{ row | name }}::varchar as {{ numbered | name }},
    {% endif %}
    * exclude ({{ row | name }}),
    {% for spelling, column in second_spellings[side].items() %}
    {{ column | name }} as {{ spelling | name }},
    {% endfor %}
from {{ side }};
{% endfor %}

{% for name in prepared %}
create table result.internal.{{ name }} as from prepared_{{ name }};
{% endfor %}

{% if formats %}
create table result.internal.formats (name varchar, kind varchar, choice varchar);
{% for format in formats %}
insert into result.internal.formats values ({{ format | map("literal") | join(", ") }});
{% endfor %}
{% endif %}

{% if models %}
create table result.main.models (attribute varchar, model varchar, commit varchar, sha256 varchar);
{% for a in models %}
insert into result.main.models select {{ a.name | literal }}, model, nullif(commit, ''), sha256 from prepared_{{ a.state }};
{% endfor %}
{% endif %}

use result;

{% if not job.target %}
create view target as from main.source;
{% endif %}

{{ macros }}

{% for a in attributes if a.encoder.stored %}
create table internal.{{ a.lookup }} as
with pairs as (from neighbours join internal.source using (source_id) join internal.target using (target_id))
{% include "neighbours/lookup.sql" %};
{% endfor %}

create view contributions as
{% include "neighbours/contributions.sql" %};

use {{ workspace | name }};
