import { afterAll, beforeAll } from '@jest/globals';
import { Client } from 'pg';
import { createDatabase } from './postgres.ts';
import { startTestStack, until } from './stack.ts';

const schema = `
  CREATE TABLE users (id bigserial PRIMARY KEY, email text, created_at timestamptz NOT NULL DEFAULT clock_timestamp());
  CREATE TABLE sessions (id bigserial PRIMARY KEY, user_id bigint NOT NULL REFERENCES users);
  CREATE TABLE posts (id bigserial PRIMARY KEY, author_id bigint NOT NULL);
  CREATE TABLE letters (id bigserial PRIMARY KEY, sender_id bigint, recipient_id bigint);
  CREATE TABLE mail_log (id bigserial PRIMARY KEY, sent_to text);
  CREATE TABLE subscriptions (user_id bigint PRIMARY KEY);
  CREATE INDEX ON posts (author_id)`;

export const blogInventory = `version: 1
subject: { table: users, key: id, witness: [created_at] }
identifiers:
  email: { kind: email, table: users, column: email, match: { id: subject } }
scopes:
  account:
    rules:
      - { table: subscriptions, match: { user_id: subject }, action: block, basis: It is still being paid for }
      - { table: sessions, match: { user_id: subject }, action: delete, revoke: true }
      - { table: users, match: { id: subject }, action: delete }
  content:
    rules:
      - { table: posts, match: { author_id: subject }, action: delete }
      - { table: letters, match: { sender_id: subject }, action: delete }
      - { table: letters, match: { recipient_id: subject }, action: delete }
      - { table: mail_log, match: { sent_to: email }, action: delete }
`;

async function startBlog() {
  const app = await createDatabase();
  await app.query(schema);
  const stack = await startTestStack(blogInventory, { APP_DATABASE_URL: app.url });
  return {
    ...stack,
    app,
    /** An account with one session, two posts and one logged mail. */
    async addUser(email = `${crypto.randomUUID()}@blog.example`) {
      const [{ id }] = await app.query(
        `WITH added AS (INSERT INTO users (email) VALUES ($1) RETURNING id),
           session AS (INSERT INTO sessions (user_id) TABLE added),
           post AS (INSERT INTO posts (author_id) SELECT id FROM added, generate_series(1, 2)),
           mail AS (INSERT INTO mail_log (sent_to) VALUES ($1))
         TABLE added`,
        [email],
      );
      return { key: id as string, email };
    },
    /** How many of the user's rows are left: 5 at first, and 0 once erased. */
    async rowsOf({ key, email }: { key: string; email: string }): Promise<number> {
      const [{ rows }] = await app.query(
        `SELECT ((SELECT count(*) FROM users WHERE id = $1) + (SELECT count(*) FROM sessions WHERE user_id = $1)
          + (SELECT count(*) FROM posts WHERE author_id = $1) + (SELECT count(*) FROM mail_log WHERE sent_to = $2))::int AS rows`,
        [key, email],
      );
      return rows;
    },
  };
}

/** A small application with Quietus beside it, for all the tests of one file. */
export function useBlog() {
  const blog = {} as Awaited<ReturnType<typeof startBlog>>;
  beforeAll(async () => void Object.assign(blog, await startBlog()));
  afterAll(() => blog[Symbol.asyncDispose]());
  return blog;
}

/** Runs SQL in a transaction that stays open until it is committed or disposed of. */
export async function openTransaction(url: string, sql: string) {
  const client = new Client({ connectionString: url });
  await client.connect();
  await client.query(`BEGIN; ${sql}`);
  return {
    commit: () => client.query('COMMIT'),
    untilWaitedFor: () =>
      until('someone to wait', async () => {
        const waiters = await client.query(
          'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))',
        );
        return waiters.rowCount;
      }),
    [Symbol.asyncDispose]: () => client.end(),
  };
}
