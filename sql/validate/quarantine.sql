-- Adds the rows of validate/rejected.sql to those of the job's other inputs.
create table if not exists rejected (input varchar, file varchar, "row" bigint, reasons varchar[], "values" json);

insert into rejected from set_aside;
