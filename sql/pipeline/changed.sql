-- One row for each source row that is new or differs from the last run's.
create table resume.changed as
select part, source_id
from resume.source as new
anti join previous.internal.source as old
    on new.source_id = old.source_id
    {% for column in columns %}
    and new.{{ column | name }} is not distinct from old.{{ column | name }}
    {% endfor %}
order by part;

-- One row for each source whose last list does not stand, because it changed or is gone.
create table resume.stale as
select source_id from resume.changed
union all
select source_id from previous.internal.source anti join resume.source using (source_id);
