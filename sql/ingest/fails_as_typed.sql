-- A condition: the row fails the job's `where`, which sees some text columns as the numbers or dates that they hold.
{{ row }} in (
    select {{ row }}
    from (
        select stored.* exclude ({{ typed | map("name") | join(", ") }}), typed.* exclude ({{ row }})
        from {{ table | name }} as stored
        inner join typed using ({{ row }})
    )
    where {{ fails }}
)
