-- Swaps the in-memory database for an empty one of the same name.
attach ':memory:' as spare;
use spare;
detach memory;
attach ':memory:' as memory;
use memory;
detach spare;
