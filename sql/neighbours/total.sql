{# The total of a row of `attribute_distances`: (Σ weight·dʳ / Σ weight)^(1/r), or null where no attribute counts.
   Under supremum, the greatest takes the place of each sum. #}
{% set r = 1 if job.metric == "supremum" else job.power %}
{% set sum, plus = ("greatest", ",") if job.metric == "supremum" else ("", " +") %}
{% set weighted = attributes | selectattr("weight") | list %}
{{ {1: "", 2: "sqrt"}.get(r, "pow") }}(
    {{ sum }}(
        {% for a in weighted %}
        {% if a.may_be_left_out(blanks) %}
        coalesce({{ a.term }}, 0e0){{ plus if not loop.last }}
        {% else %}
        {{ a.term }}{{ plus if not loop.last }}
        {% endif %}
        {% endfor %}
    ) / nullif({{ "sign" if not job.normalise }}({{ sum }}(
        {% for a in weighted %}
        {% if a.may_be_left_out(blanks) %}
        {{ a.weight | literal }} * ({{ a.d }} is not null)::double{{ plus if not loop.last }}
        {% else %}
        {{ a.weight | literal }}{{ plus if not loop.last }}
        {% endif %}
        {% endfor %}
    )), 0){{ ", " ~ (1 / r) | literal if r not in (1, 2) }}
)
