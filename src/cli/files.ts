import { readFile } from 'node:fs/promises';

export function cannotRead(file: string): (error: NodeJS.ErrnoException) => never {
  return ({ code }) => {
    throw new Error(`Cannot read ${file}: ${code === 'ENOENT' ? 'there is no such file' : code}.`);
  };
}

export const readText = (file: string): Promise<string> => readFile(file, 'utf8').catch(cannotRead(file));
