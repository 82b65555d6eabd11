-- The cache of a sentence model, in SQLite. One row is a text's hash, the day on which it was last used, and its vector.

pragma page_size = 16384;

create table if not exists embeddings (key blob primary key, used integer not null, vector blob not null);

create index if not exists embeddings_by_use on embeddings (used);
