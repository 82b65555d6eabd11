-- PostgreSQL. One table or view of the database: whether its bare name finds it, and the columns of its primary key.
select
    schemas.nspname::text,
    tables.relname::text,
    pg_table_is_visible(tables.oid),
    array(
        select columns.attname::text
        from pg_index as keys
        inner join pg_attribute as columns on columns.attrelid = keys.indrelid and columns.attnum = any(keys.indkey)
        where keys.indrelid = tables.oid and keys.indisprimary
        order by array_position(keys.indkey, columns.attnum)
    )
from pg_class as tables
inner join pg_namespace as schemas on tables.relnamespace = schemas.oid
where tables.relkind in ('r', 'p', 'v', 'm', 'f') and schemas.nspname !~ '^pg_|^information_schema$'
order by 1, 2
