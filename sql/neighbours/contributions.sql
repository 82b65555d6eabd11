-- One row is one attribute of a pair in `listed`. An attribute that is left out has no distance and a share of 0.
-- With `live`, nothing stored is used but the features, and each row also has the pair's total and `dropped`.
{% set looked_up = [] if live else attributes | selectattr("encoder.stored") | list %}
{% set lookup_schema = "internal." %}

with pairs as not materialized (
    select
        listed.source_id,
        listed.target_id,
        {% for a in attributes %}
        source_features.{{ a.s }}, target_features.{{ a.t }},
        {{ a.shown("source") }} as source_{{ a.d }},
        {{ a.shown("target") }} as target_{{ a.d }},
        {% endfor %}
    from {{ listed }} as listed
    join internal.source as source_features on source_features.source_id = listed.source_id
    join internal.target as target_features on target_features.target_id = listed.target_id
    join main.source on source.{{ source_id | name }} = listed.source_id
    join main.target on target.{{ target_id | name }} = listed.target_id
),

attribute_distances as (
{% include "neighbours/attribute_distances.sql" +%}
),

-- Each list has an entry for each attribute.
lists as (
    select
        source_id,
        target_id,
        [{% for a in attributes %}source_{{ a.d }}, {% endfor %}] as source_values,
        [{% for a in attributes %}target_{{ a.d }}, {% endfor %}] as target_values,
        [{% for a in attributes %}{{ a.d }}, {% endfor %}] as distances,
        [{% for a in attributes %}coalesce({{ a.term }}, 0e0), {% endfor %}] as terms,
        {% if live %}
        [{% for a in attributes %}{{ "false" if a.spec.required is none else "not " ~ a.passes }}, {% endfor %}] as drops,
        {% endif %}
        rounded({% include "neighbours/total.sql" %}) as total
    from attribute_distances
),

-- Under supremum, the largest terms split 1 between them.
shared as (
    select
        *,
        {% if job.metric == "supremum" %}
        list_transform(terms, lambda term: (term >= list_max(terms) * (1 - 1e-12))::double) as parts
        {% else %}
        terms as parts
        {% endif %}
    from lists
)

select
    source_id,
    target_id,
    unnest([{{ attributes | map(attribute="name") | map("literal") | join(", ") }}]) as attribute,
    unnest(source_values) as source_value,
    unnest(target_values) as target_value,
    unnest(distances) as distance,
    unnest([{{ attributes | map(attribute="weight") | map("literal") | join(", ") }}]) as weight,
    unnest(parts) * case when total > 0 then 1 / list_sum(parts) else 0e0 end as share,
    {% if live %}
    unnest(drops) as dropped,
    total
    {% endif %}
from shared
