-- One row is a target in $2, with each attribute's distance from the source in $1. Both hold features, as JSON.
{% macro fields(types) %}{% for name, type in types.items() %}{{ name }} {{ type }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}
prepare score_list as

with pairs as (
    select
        unnest($1::varchar::json::struct({{ fields(source) }})),
        unnest($2::varchar::json::struct({{ fields(target) }}, pair integer)[], max_depth := 2)
)

from (
{{ pairs }}
)
