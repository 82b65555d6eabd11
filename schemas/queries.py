"""Checks the SQL queries that a job holds. DuckDB is imported late, as reading most jobs does not need it."""


def one_select(query: str) -> str:
    """The query, ready to be a subquery. It raises DuckDB's ParserException unless it is one SELECT."""
    import duckdb

    if [statement.type for statement in duckdb.extract_statements(query)] != [duckdb.StatementType.SELECT]:
        raise duckdb.ParserException("It is not one SELECT, and may only read. A PIVOT must list its values with IN.")
    return as_subquery(query)


def as_subquery(query: str) -> str:
    """A query in any database's SQL, without its last semicolons, and with a line end after any last comment."""
    import duckdb

    content = query.encode()
    for start, token in reversed(duckdb.tokenize(query)):
        if content[start : start + 1] == b";":
            content = content[:start]
        elif token != duckdb.token_type.comment:
            break
    return content.decode().strip() + "\n" * ("--" in query)
