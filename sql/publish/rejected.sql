-- One row for each input row that was set aside.
create table if not exists rejected (input varchar, file varchar, "row" bigint, reasons varchar[], "values" json);
