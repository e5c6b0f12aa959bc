import { readFile } from 'node:fs/promises';

export function readText(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${file}: ${code === 'ENOENT' ? 'there is no such file' : code}.`);
  });
}
