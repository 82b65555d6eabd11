-- Readies a database for an input's `sql`: it has the view `input`, and can reach no file, server or Python object.
-- The view lacks the faulty rows, which validation reports or sets aside.
create temporary view input as
select * exclude ({{ row }})
from {{ table | name }}
{% if any_faulty %}
where {{ row }} not in (from faulty_rows)
{% endif %}
;

-- On one thread, the same rows always give the same groups, lists and sums, in the same order.
set threads = 1;
set timezone = 'UTC';
set python_enable_replacements = false;
set enable_external_access = false;
set lock_configuration = true;
