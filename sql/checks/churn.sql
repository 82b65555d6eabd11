-- One row: how many pairs the last run listed, and how many of them have left.
select
    (select count(*) from previous.main.{{ table }}),
    (select count(*) from result.main.{{ changes }} where change = 'left')
