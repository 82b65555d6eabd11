-- PostgreSQL. One row: the schema and the name of the table that $1 stands for, whether or not it exists yet.
with parsed as (
    select parse_ident($1) as parts, to_regclass($1) as found
)

select
    coalesce(
        (select nspname from pg_class inner join pg_namespace on relnamespace = pg_namespace.oid where pg_class.oid = found),
        parts[cardinality(parts) - 1],
        current_schema(),
        'public'
    )::text,
    parts[cardinality(parts)]::name::text
from parsed
