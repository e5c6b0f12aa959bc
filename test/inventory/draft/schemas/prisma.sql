-- Ada is user c1 and Bob is user c2. Whatever identifies one of them, or is theirs alone, holds their name.
create type "Role" as enum ('USER', 'ADMIN');
create table "_prisma_migrations" (id varchar(36) primary key, checksum varchar(64) not null, migration_name varchar(255) not null, logs text);
create table "User" (
  id text primary key,
  name text,
  email text unique,
  "emailVerified" timestamp(3),
  image text,
  role "Role" not null default 'USER',
  "stripeCustomerId" text unique,
  "referredById" text references "User" on delete set null on update cascade,
  "createdAt" timestamp(3) not null default '2025-01-01'
);
create table "Account" (
  id text primary key,
  "userId" text not null references "User" on delete cascade on update cascade,
  provider text not null,
  "providerAccountId" text not null,
  refresh_token text,
  unique (provider, "providerAccountId")
);
create table "Session" ("sessionToken" text not null unique, "userId" text not null references "User" on delete cascade on update cascade);
create table "VerificationToken" (identifier text not null, token text not null, primary key (identifier, token));
create table "Workspace" (id text primary key, name text not null, "userId" text not null references "User" on delete cascade on update cascade);
create table "_WorkspaceMembers" (
  "A" text not null references "User" on delete cascade on update cascade,
  "B" text not null references "Workspace" on delete cascade on update cascade,
  primary key ("A", "B")
);
create table "Task" (
  id text primary key,
  title text not null,
  "workspaceId" text not null references "Workspace" on delete cascade on update cascade,
  "assigneeId" text references "User" on delete set null on update cascade,
  "watcherIds" text[]
);
create table "Message" (
  id text primary key,
  "userId" text not null references "User" on delete cascade on update cascade,
  "toUserId" text not null references "User" on delete cascade on update cascade,
  body text not null
);
create table "StripeEvent" (id text primary key, "stripeCustomerId" text not null, payload jsonb not null);
create table "Job" (id text primary key, data jsonb not null);

insert into "User" (id, name, email, "stripeCustomerId", "referredById")
values ('c1', 'Ada', 'ada@mail.example', 'cus_ada', null), ('c2', 'Bob', 'bob@mail.example', 'cus_bob', 'c1');
insert into "Account" values ('a1', 'c1', 'github', 'ada-gh', null), ('a2', 'c2', 'github', 'bob-gh', null);
insert into "Session" values ('ada-session', 'c1'), ('bob-session', 'c2');
insert into "VerificationToken" values ('ada@mail.example', 't1'), ('bob@mail.example', 't2');
insert into "Workspace" values ('w1', 'ada at home', 'c1'), ('w2', 'bob at home', 'c2');
insert into "_WorkspaceMembers" values ('c1', 'w2'), ('c2', 'w2');
insert into "Task" values ('t1', 'ada shops', 'w1', null, '{}'), ('t2', 'bob paints', 'w2', 'c1', '{c1,c2}');
insert into "Message" values ('m1', 'c1', 'c2', 'ada says hello');
insert into "StripeEvent" values ('e1', 'cus_ada', '{"name": "ada"}'), ('e2', 'cus_bob', '{"name": "bob"}');
insert into "Job" values ('j1', '{"args": {"userId": "c1", "note": "ada"}}'), ('j2', '{"args": {"userId": "c2", "note": "bob"}}');
