import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';

/** The text of a private file, which `make` supplies on first use. A crash never leaves half of it. */
export async function keptFile(path: string, make: () => string | Promise<string>): Promise<string> {
  if (!existsSync(path)) {
    await writeFile(`${path}.new`, await make(), { mode: 0o600 });
    await rename(`${path}.new`, path);
  }
  return readFile(path, 'utf8');
}
