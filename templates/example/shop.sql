create table customers (
    customer_id integer primary key,
    name varchar(40) not null,
    email varchar(60) unique,
    country char(2) not null
);
insert into customers values
    (1, 'Alder Books', 'orders@alder.example', 'GB'),
    (2, 'Birch Cafe', 'hello@birch.example', 'FR'),
    (3, 'Cedar Cycles', 'shop@cedar.example', 'FR');

create table orders (
    order_id integer primary key,
    customer_id integer not null references customers (customer_id),
    order_date date not null,
    status varchar(10) not null,
    amount decimal(10, 2) not null
);
insert into orders values
    (101, 1, '2026-03-01', 'SHIPPED', 25.00),
    (102, 2, '2026-03-01', 'SHIPPED', 99.99),
    (103, 1, '2026-03-02', 'OPEN', 12.50),
    (104, 3, '2026-03-02', 'CANCELLED', 7.25),
    (105, 2, '2026-03-03', 'OPEN', 140.10);
