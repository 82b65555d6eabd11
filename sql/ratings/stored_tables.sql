-- One row is a table that nearkin keeps for itself in the result.
select table_name
from duckdb_tables()
where database_name = 'result' and schema_name = 'internal'
