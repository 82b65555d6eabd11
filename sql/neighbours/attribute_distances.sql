-- One row is a row of `pairs`, with each attribute's distance: null where the attribute is left out.
{# `blanks` names the features that may be null, and `looked_up` the attributes whose distances are in a table. #}
select
    pairs.*,
    {% for a in attributes %}
    {% if a in looked_up %}
    {% set distance = a.bent(a.lookup ~ ".distance") %}
    {% elif a.summed and shortlisted | default(false) %}
    {% set distance = a.bent(a.summed.formula_of_sums(a.xy, a.s, a.t)) %}
    {% else %}
    {% set distance = a.bent(a.formula(a.s, a.t)) %}
    {% endif %}
    {% if a.s in blanks or a.t in blanks or a.neutral is not none %}
    case
        when {{ a.s }} is null then null
        when {{ a.t }} is null then {{ "null" if a.skips_blanks else "1e0" }}
        {% if a.neutral is not none %}
        when {{ a.t }} = {{ a.neutral }} and {{ a.neutral }} in {{ a.s if a.mapping else "(" ~ a.s ~ ")" }} then null
        {% endif %}
        else {{ distance }}
    end as {{ a.d }},
    {% else %}
    {{ distance }} as {{ a.d }},
    {% endif %}
    {% endfor %}
from pairs
{% for a in looked_up %}
left join {{ lookup_schema | default("") }}{{ a.lookup }} on {{ a.lookup }}.s = {{ a.s }} and {{ a.lookup }}.t = {{ a.t }}
{% endfor %}
