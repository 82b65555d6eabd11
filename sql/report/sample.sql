-- One row is an id in the report's sample of `ids`, which is the same on every run.
select id from ids order by hash(id), id limit {{ size }}
