-- One row is a row of `pairs`, in no fixed order: its total distance or, with `apart`, each attribute's.
{% set crossed = false %}

with {% include "neighbours/distance_steps.sql" +%}

select
    pair,
    {% if apart %}
    {% for a in attributes if a.weight %}
    {{ a.d }},
    {% endfor %}
    {% else %}
    rounded({% filter indent %}{% include "neighbours/total.sql" %}{% endfilter %})
    {% endif %}
from attribute_distances
