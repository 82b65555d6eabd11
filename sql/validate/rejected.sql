-- One row of an input that was set aside: where it stands, why, and its values as JSON.
with faulty as (
    select
        position,
        any_value(file) as file,
        any_value(number) as number,
        list(
            concat_ws(': ', name, coalesce('"' || left(value, 200) || '" is ', '') || problem) order by name, problem
        ) as reasons,
        -- A value that could not be read is null in the table, so its text is put back.
        json_group_object(coalesce(name, 'row'), value) as texts
    from reasons
    group by position
),

cells as (
    select
        {{ row }} as position,
        json_object(
            {% for column in columns %}
            {{ column | literal }}, {{ column | name }}{{ "," if not loop.last }}
            {% endfor %}
        ) as "values"
    from {{ table | name }}
    where {{ row }} in (select position from faulty)
)

select
    {{ input | literal }} as input,
    faulty.file,
    faulty.number,
    faulty.reasons,
    json_merge_patch(faulty.texts, json_merge_patch('{}', cells."values")) as "values"
from faulty
inner join cells using (position)
order by position
