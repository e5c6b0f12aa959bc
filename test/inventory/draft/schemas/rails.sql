-- Ada is user 1 and Bob is user 2. Whatever identifies one of them, or is theirs alone, holds their name.
create table schema_migrations (version varchar primary key);
create table users (
  id bigserial primary key,
  email varchar not null default '',
  encrypted_password varchar not null default '',
  reset_password_token varchar unique,
  current_sign_in_ip inet,
  username varchar(30) not null unique,
  admin boolean not null default false,
  invited_by_type varchar,
  invited_by_id bigint,
  created_at timestamp(6) not null default '2025-01-01'
);
create unique index on users (lower(email));
create table sessions (id bigserial primary key, user_id bigint not null references users, user_agent varchar);
create table teams (id bigserial primary key, name varchar not null, owner_id bigint not null references users on delete cascade);
create table memberships (
  id bigserial primary key,
  team_id bigint not null references teams on delete cascade,
  user_id bigint not null references users on delete cascade
);
create table posts (id bigserial primary key, user_id bigint not null references users, title varchar, body text);
create table comments (
  id bigserial primary key,
  user_id bigint references users on delete set null,
  commentable_type varchar not null,
  commentable_id bigint not null,
  body text
);
create table likes (id bigserial primary key, user_id bigint not null, post_id bigint not null);
create table warnings (id bigserial primary key, user_id bigint not null references users on delete cascade,
  moderator_id bigint not null references users, reason text);
create table active_storage_blobs (id bigserial primary key, key varchar not null unique, filename varchar not null);
create table active_storage_attachments (
  id bigserial primary key,
  name varchar not null,
  record_type varchar not null,
  record_id bigint not null,
  blob_id bigint not null references active_storage_blobs
);
create table versions (id bigserial primary key, item_type varchar not null, item_id bigint not null, whodunnit varchar, object text);
create table newsletter_signups (id bigserial primary key, email varchar not null);

insert into users (id, email, encrypted_password, username) values (1, 'ada@mail.example', 'ada-hash', 'ada'), (2, 'bob@mail.example', 'bob-hash', 'bob');
update users set invited_by_type = 'User', invited_by_id = 1 where id = 2;
insert into sessions values (1, 1, 'ada phone'), (2, 2, 'bob phone');
insert into teams values (1, 'Choir', 1);
insert into memberships values (1, 1, 1), (2, 1, 2);
insert into posts values (1, 2, 'bob writes', null), (2, 1, 'ada writes', null);
insert into comments values (1, 1, 'Post', 1, 'ada answers'), (2, 2, 'Post', 1, 'bob answers');
insert into likes values (1, 1, 1), (2, 2, 1);
insert into warnings values (1, 2, 1, 'bob was rude');
insert into active_storage_blobs values (1, 'k1', 'ada.png'), (2, 'k2', 'bob.png');
insert into active_storage_attachments values (1, 'avatar', 'User', 1, 1), (2, 'cover', 'Post', 1, 2);
insert into versions values (1, 'User', 1, '1', 'name: ada'), (2, 'Post', 1, '2', 'title: bob'), (3, 'Post', 2, '1', 'title: ada');
insert into newsletter_signups values (1, 'ADA@mail.example'), (2, 'bob@mail.example');
