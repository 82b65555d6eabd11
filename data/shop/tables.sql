-- A made-up outdoor shop, for PostgreSQL. docs/shop.md starts from these tables.
create type action as enum ('view', 'cart', 'purchase');

create table products (
    sku text primary key,
    name text not null,
    category text,
    price numeric(8, 2),
    tags text[],
    in_stock boolean not null
);

insert into products values
    ('T1', 'Ridge tent for one', 'Camping > Tents', 149.00, '{light,waterproof}', true),
    ('T2', 'Ridge tent for two', 'Camping > Tents', 189.00, '{light,waterproof}', true),
    ('T3', 'Storm tent for two', 'Camping > Tents', 420.00, '{winter,waterproof}', false),
    ('T4', 'Family tunnel tent', 'Camping > Tents', 349.00, '{family,waterproof}', true),
    ('S1', 'Summer sleeping bag', 'Camping > Sleeping', 59.00, '{light}', true),
    ('S2', 'Down sleeping bag', 'Camping > Sleeping', 239.00, '{winter,light,down}', true),
    ('S3', 'Foam mat', 'Camping > Sleeping', 19.50, '{light}', true),
    ('J1', 'Rain shell', 'Clothing > Jackets', 119.00, '{light,waterproof}', true),
    ('J2', 'Down jacket', 'Clothing > Jackets', 199.00, '{winter,down}', true),
    ('J3', 'Fleece jacket', 'Clothing > Jackets', 49.00, '{winter}', true),
    ('H1', 'Wool hat', 'Clothing > Hats', 22.00, '{winter}', true),
    ('H2', 'Sun hat', 'Clothing > Hats', 18.00, '{light}', true);

create table events (
    event_id bigint generated always as identity primary key,
    customer_id integer not null,
    sku text not null references products,
    action action not null
);

insert into events (customer_id, sku, action) values
    (1, 'T1', 'view'), (1, 'T1', 'purchase'), (1, 'S1', 'purchase'), (1, 'S3', 'cart'),
    (2, 'T1', 'view'), (2, 'T2', 'purchase'), (2, 'S1', 'cart'), (2, 'S3', 'purchase'),
    (3, 'T2', 'cart'), (3, 'S1', 'purchase'), (3, 'S3', 'view'), (3, 'H2', 'view'),
    (4, 'T3', 'purchase'), (4, 'S2', 'purchase'), (4, 'J2', 'cart'), (4, 'H1', 'view'),
    (5, 'S2', 'view'), (5, 'J2', 'purchase'), (5, 'H1', 'purchase'), (5, 'J3', 'view'),
    (6, 'J2', 'view'), (6, 'J3', 'purchase'), (6, 'H1', 'cart'),
    (7, 'T2', 'view'), (7, 'S1', 'cart');
