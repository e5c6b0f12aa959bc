import { stringify } from 'yaml';

/** An application in which account 1 owns every other row, and accounts from 10,001 own none. */
export interface Shape {
  /** Makes the tables, given how many rows account 1 has in all. */
  schema(rows: number): string;
  readonly rules: readonly object[];
  /** Other keys of the inventory. */
  readonly more?: object;
  /** One statement for each table. */
  readonly byHand: string;
  /** A digest of what is left, which must be the same after every method. */
  readonly outcome: string;
}

const accounts = `
  create table accounts (id bigint primary key, created_at timestamptz not null default '2025-01-01');
  insert into accounts select generate_series(1, 11000);`;
const owner = 'case when n % 2 = 0 then 1 else 2 + n / 2 % 9999 end';
const linked = (table: string, column: string, target = 'accounts'): string =>
  `create index on ${table} (${column}); alter table ${table} add foreign key (${column}) references ${target};`;

/** Three fifths of the rows are deleted, and the rest unlinked. */
function eventsAndPosts({ id = 'n', key = true, partitions = 0 }): Shape {
  const table = (name: string, count: number): string => `
    create temp table rows_of_${name} as select ${id} as id, (${owner})::bigint as account_id, md5(n::text) as body
    from generate_series(1, ${count}) n;
    create table ${name} (like rows_of_${name}) ${partitions ? 'partition by hash (id)' : ''};
    ${Array.from({ length: partitions }, (_, at) => `create table ${name}_${at} partition of ${name} for values with (modulus ${partitions}, remainder ${at});`).join('')}
    insert into ${name} table rows_of_${name};
    ${key ? `alter table ${name} add primary key (id);` : ''}
    ${linked(name, 'account_id')}`;
  return {
    schema: (rows) => accounts + table('events', rows * 1.2) + table('posts', rows * 0.8),
    rules: [
      { table: 'events', match: { account_id: 'subject' }, action: 'delete' },
      { table: 'posts', match: { account_id: 'subject' }, action: 'unlink' },
    ],
    byHand: 'delete from events where account_id = 1; update posts set account_id = null where account_id = 1;',
    outcome: 'select (select array[count(*), sum(account_id)] from events), count(*), sum(account_id) from posts',
  };
}

const children: Shape = {
  schema: (rows) => `${accounts}
    create table orders as select n::bigint as id, (${owner})::bigint as account_id from generate_series(1, ${rows * 0.4}) n;
    create table lines as select n::bigint as id, (n + 3::bigint) / 4 as order_id, md5(n::text) as item from generate_series(1, ${rows * 1.6}) n;
    alter table orders add primary key (id); alter table lines add primary key (id);
    ${linked('orders', 'account_id')} ${linked('lines', 'order_id', 'orders')}`,
  rules: [
    {
      table: 'orders',
      match: { account_id: 'subject' },
      action: 'delete',
      children: [{ table: 'lines', match: { order_id: 'parent.id' }, action: 'delete' }],
    },
  ],
  byHand: `delete from lines using orders where orders.id = order_id and account_id = 1;
    delete from orders where account_id = 1;`,
  outcome: 'select (select count(*) from orders), count(*), sum(order_id) from lines',
};

const recount = '(select count(*) from votes v where v.comment_id = comments.id)';

const recompute: Shape = {
  schema: (rows) => `${accounts}
    create table comments as select n::bigint as id, 2 as score from generate_series(1, ${rows}) n;
    create table votes as select (n + 1::bigint) / 2 as comment_id, (${owner})::bigint as account_id from generate_series(1, ${rows * 2}) n;
    alter table comments add primary key (id); alter table votes add primary key (comment_id, account_id);
    alter table votes add foreign key (comment_id) references comments; ${linked('votes', 'account_id')}`,
  rules: [
    {
      table: 'votes',
      match: { account_id: 'subject' },
      action: 'delete',
      recompute: [{ table: 'comments', match: { id: 'parent.comment_id' }, set: { score: { sql: recount } } }],
    },
  ],
  more: { ignore: { comments: 'Holds a tally, and no author' } },
  byHand: `create temp table touched (id bigint);
    with gone as (delete from votes where account_id = 1 returning comment_id) insert into touched table gone;
    analyze touched; update comments set score = ${recount} from touched where touched.id = comments.id;`,
  outcome: 'select (select count(*) from votes), sum(score) from comments',
};

export const shapes = {
  plain: eventsAndPosts({}),
  'uuid-keys': eventsAndPosts({ id: 'md5(n::text)::uuid' }),
  'no-key': eventsAndPosts({ key: false }),
  partitions: eventsAndPosts({ partitions: 16 }),
  children,
  recompute,
};

export function inventoryOf({ rules, more }: Pick<Shape, 'rules' | 'more'>): string {
  return stringify({
    version: 1,
    subject: { table: 'accounts', key: 'id', witness: ['created_at'] },
    scopes: {
      content: { rules },
      account: { rules: [{ table: 'accounts', match: { id: 'subject' }, action: 'delete' }] },
    },
    ...more,
  });
}
