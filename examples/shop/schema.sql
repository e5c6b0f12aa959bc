create table customers (
  id bigint generated always as identity primary key,
  email text not null unique,
  full_name text not null,
  password_hash text not null,
  referred_by bigint references customers,
  created_at timestamptz not null default now()
);
create index on customers (lower(btrim(email)));
create index on customers (referred_by);

create table sessions (
  token_hash text primary key,
  customer_id bigint not null references customers on delete cascade
);
create index on sessions (customer_id);

create table products (
  id bigint generated always as identity primary key,
  title text not null,
  price_cents integer not null
);

create table wishlist_items (
  customer_id bigint references customers on delete cascade,
  product_id bigint references products,
  primary key (customer_id, product_id)
);

create table reviews (
  id bigint generated always as identity primary key,
  customer_id bigint not null references customers,
  product_id bigint not null references products,
  body text not null,
  photo_key text
);
create index on reviews (customer_id);

-- Tax law prescribes the name and address on an invoice. It says nothing of the phone number.
create table invoices (
  id bigint generated always as identity primary key,
  customer_id bigint not null references customers,
  issued_at timestamptz not null default now(),
  billing_name text not null,
  billing_address text not null,
  courier_phone text
);
create index on invoices (customer_id);

create table invoice_lines (
  invoice_id bigint references invoices on delete cascade,
  product_id bigint references products,
  amount_cents integer not null,
  primary key (invoice_id, product_id)
);

create table newsletter_signups (email text primary key);

-- Nothing in the catalog shows that `target` holds addresses.
create table deliveries (
  id bigint generated always as identity primary key,
  template text not null,
  target text not null
);
create index on deliveries (lower(btrim(target)));
