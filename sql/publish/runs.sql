-- One row for each finished run. Times are in UTC.
create or replace table result.runs as
{% if history %}
from previous.runs
union all by name
{% endif %}
select
    {{ "(select max(run) + 1 from previous.runs)" if history else 1 }}::integer as run,
    {{ run_id | literal }} as run_id,
    make_timestamp({{ (started * 1e6) | int }}) as started_at,
    make_timestamp({{ (finished * 1e6) | int }}) as finished_at,
    {{ job | literal }}::json as job,
    {{ fingerprints | literal }}::json as fingerprints,
    {{ counts | literal }}::json as counts,
    {{ seconds | literal }}::json as seconds,
    {{ checks | literal }}::json as checks,
    {{ version | literal }} as version,
    {{ format_version }} as format_version
