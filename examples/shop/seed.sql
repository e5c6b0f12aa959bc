insert into customers (email, full_name, password_hash, referred_by)
select format('customer%s@shop.example', n), 'Customer ' || n, md5(n::text), nullif(n - 1, 0)
from generate_series(1, 3) n;

insert into products (title, price_cents) values ('Teapot', 2400), ('Tea, 250 g', 850);

insert into sessions select md5('session ' || id), id from customers;

insert into wishlist_items select id, 1 from customers;

insert into reviews (customer_id, product_id, body, photo_key)
select id, 1, 'It pours well.', id || '.jpg' from customers order by id;

insert into invoices (customer_id, billing_name, billing_address, courier_phone)
select id, full_name, id || ' Example Street', '555-010' || id from customers, generate_series(1, 2) order by id;

insert into invoice_lines select invoices.id, products.id, price_cents from invoices, products;

insert into newsletter_signups select upper(email) from customers;

insert into deliveries (template, target) select 'welcome', email from customers order by id;
