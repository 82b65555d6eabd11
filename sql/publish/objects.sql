-- One row for each object in an attached database. `kind` is its word in a drop statement.
with objects as (
    select 'view' as kind, schema_name, view_name as name, view_oid as oid, comment as signature, database_name
    from duckdb_views()
    where not internal
    union all
    select 'table', schema_name, table_name, table_oid, sql, database_name from duckdb_tables()
    union all
    select
        if(function_type = 'macro', 'macro', 'macro table'),
        schema_name, function_name, function_oid, comment, database_name
    from duckdb_functions()
    where not internal
    union all
    select 'type', schema_name, type_name, type_oid, null, database_name from duckdb_types()
    where not internal
    union all
    select 'sequence', schema_name, sequence_name, sequence_oid, null, database_name from duckdb_sequences()
    union all
    select 'schema', schema_name, schema_name, oid, null, database_name from duckdb_schemas()
    where schema_name not in ('main', 'internal')
)

select distinct kind, schema_name, name, oid, signature
from objects
where database_name = {{ database | literal }}
order by oid desc
