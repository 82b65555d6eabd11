-- Adds the rows of validate/rejected.sql to those of the job's other inputs.
{% include "publish/rejected.sql" %}

insert into rejected from set_aside;
