-- Ada's key ends in 1 and Bob's in 2. Whatever identifies one of them, or is theirs alone, holds their name.
create schema auth;
create schema storage;
create table auth.users (
  instance_id uuid,
  id uuid primary key,
  email varchar(255),
  encrypted_password varchar(255),
  phone text unique,
  raw_user_meta_data jsonb,
  is_sso_user boolean not null default false,
  created_at timestamptz default '2025-01-01'
);
create unique index on auth.users (email) where not is_sso_user;
create table auth.identities (
  id uuid primary key default gen_random_uuid(),
  user_id uuid not null references auth.users on delete cascade,
  identity_data jsonb not null,
  email text generated always as (lower(identity_data ->> 'email')) stored
);
create table auth.sessions (id uuid primary key, user_id uuid not null references auth.users on delete cascade, user_agent text);
create table auth.refresh_tokens (id bigserial primary key, token varchar(255), user_id varchar(255), session_id uuid references auth.sessions on delete cascade);
create table auth.audit_log_entries (id uuid primary key default gen_random_uuid(), payload json, ip_address varchar(64) not null default '');
create table storage.buckets (id text primary key, name text not null, owner uuid);
create table storage.objects (id uuid primary key default gen_random_uuid(), bucket_id text references storage.buckets, name text, owner uuid);
create table profiles (id uuid primary key references auth.users on delete cascade, username text unique, full_name text);
create table channels (id bigint primary key, slug text not null, created_by uuid references profiles);
create table messages (
  id bigint primary key,
  channel_id bigint not null references channels on delete cascade,
  user_id uuid not null references profiles,
  message text
);
create table follows (
  follower_id uuid references profiles on delete cascade,
  followee_id uuid references profiles on delete cascade,
  primary key (follower_id, followee_id)
);
create table "Page Views" (user_id uuid, "Path" text, at date not null) partition by range (at);
create table page_views_2025 partition of "Page Views" for values from ('2025-01-01') to ('2026-01-01');
create table page_views_rest partition of "Page Views" default;
alter table page_views_2025 add foreign key (user_id) references auth.users;

create temporary table who as
select ('00000000-0000-4000-8000-00000000000' || n)::uuid as id, n, name from (values (1, 'ada'), (2, 'bob')) v (n, name);
insert into auth.users (id, email, raw_user_meta_data) select id, name || '@mail.example', jsonb_build_object('email', name || '@mail.example') from who;
insert into auth.identities (user_id, identity_data) select id, jsonb_build_object('email', name || '@mail.example') from who;
insert into auth.sessions select id, id, name from who;
insert into auth.refresh_tokens select n, name, id, id from who;
insert into auth.audit_log_entries (payload) select json_build_object('actor_id', id, 'actor_username', name || '@mail.example') from who;
insert into storage.buckets values ('avatars', 'avatars', null);
insert into storage.objects (bucket_id, name, owner) select 'avatars', name || '.png', id from who;
insert into profiles select id, name, name from who;
insert into channels select 1, 'general', id from who where n = 1;
insert into messages select n, 1, id, name || ' waves' from who;
insert into follows select a.id, b.id from who a, who b where a.n <> b.n;
insert into "Page Views" select id, '/' || name, at from who, unnest('{2025-06-01,2026-06-01}'::date[]) at;
