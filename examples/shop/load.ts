// Fills the empty database at APP_DATABASE_URL, and the folder at MEDIA_URL, with a shop of three customers.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from 'pg';

const { APP_DATABASE_URL: connectionString, MEDIA_URL: mediaUrl } = process.env;
if (!connectionString || !mediaUrl) throw new Error('Set APP_DATABASE_URL and MEDIA_URL first.');

const photos = join(fileURLToPath(mediaUrl), 'reviews');
const scripts = ['schema.sql', 'seed.sql'].map((name) => readFile(join(import.meta.dirname, name), 'utf8'));
const client = new Client({ connectionString });
await client.connect();
try {
  await client.query((await Promise.all(scripts)).join('\n'));
  const { rows } = await client.query<{ photo_key: string }>('select photo_key from reviews');
  await mkdir(photos, { recursive: true });
  for (const { photo_key: key } of rows) await writeFile(join(photos, key), 'A photo of a teapot');
} finally {
  await client.end();
}
