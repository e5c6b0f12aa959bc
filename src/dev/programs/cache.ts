import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';

export interface Fetch {
  readonly name: string;
  /** What the user can do instead, should fetching fail. */
  readonly remedy: string;
  readonly fill: (folder: string) => Promise<void>;
}

/** A folder of the cache, filled on first use. Several processes may ask at once. */
export async function cachedFolder({ name, remedy, fill }: Fetch): Promise<string> {
  const root = cacheRoot();
  const link = join(root, name);
  if (existsSync(link)) return link;

  process.stderr.write(`Fetching ${name} into ${root}. This happens once.\n`);
  await mkdir(root, { recursive: true });
  const attempt = await mkdtemp(`${link}-`);
  try {
    await chmod(attempt, 0o755);
    await fill(join(attempt, 'files'));
    // A link appears whole or not at all, and unlike a rename it keeps true the paths that an installer wrote down.
    await symlink(join(basename(attempt), 'files'), link);
  } catch (error) {
    await rm(attempt, { recursive: true, force: true });
    if (existsSync(link)) return link;
    const reason = Error.isError(error) ? error.message.trim() : String(error);
    throw new Error(`Could not fetch ${name}. ${remedy}\n${reason}`, { cause: error });
  }
  return link;
}

function cacheRoot(): string {
  const { QUIETUS_CACHE_DIR: chosen, XDG_CACHE_HOME: caches } = process.env;
  if (chosen) return resolve(chosen);
  // Root's home is closed to the user that PostgreSQL runs as.
  if (process.getuid?.() === 0) return '/var/cache/quietus';
  return join(caches || join(homedir(), '.cache'), 'quietus');
}
