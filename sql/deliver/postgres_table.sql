-- PostgreSQL. One row if schema $1 has a table, view or index named $2: its comment, and its columns with their types.
select
    coalesce(obj_description(tables.oid, 'pg_class'), ''),
    array_agg(columns.attname::text order by columns.attnum),
    array_agg(format_type(columns.atttypid, null) order by columns.attnum)
from pg_class as tables
inner join pg_namespace as schemas on tables.relnamespace = schemas.oid
left join pg_attribute as columns on columns.attrelid = tables.oid and columns.attnum > 0 and not columns.attisdropped
where schemas.nspname = $1 and tables.relname = $2
group by tables.oid
