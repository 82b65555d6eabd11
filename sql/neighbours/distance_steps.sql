{# The steps from `pairs` to `attribute_distances`, for the pairs that pass `required`, `within` and `differ`. #}
{% set looked_up = attributes | selectattr("encoder.by_value") | list %}
{% for a in looked_up %}
{{ a.lookup }} as materialized (
{% filter indent(first=true) %}{% include "neighbours/lookup.sql" %}{% endfilter +%}
),

{% endfor %}
attribute_distances as (
{% filter indent(first=true) %}{% include "neighbours/attribute_distances.sql" %}{% endfilter %}
    {% for a in attributes if a.spec.required is not none %}
    {{ "where" if loop.first else "    and" }} {{ a.passes }}
    {% endfor %}
)
