-- The target is the shop, and the time at which each order was loaded.
alter table orders add column loaded_at timestamp;
update orders set loaded_at = datetime('now');
