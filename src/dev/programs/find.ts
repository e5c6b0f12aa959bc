import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The program that a variable names, if it is set. */
export function programFromSetting(variable: string): string | undefined {
  const path = process.env[variable];
  if (!path) return undefined;
  if (!isProgram(path)) throw new Error(`${variable} is set to ${path}, which is not a program that can be run.`);
  return resolve(path);
}

/** Every program of this name on PATH, in order. */
export function programsOnPath(name: string): string[] {
  const folders = (process.env['PATH'] ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).filter(isProgram);
}

export function isOnPath(name: string): boolean {
  return programsOnPath(name).length > 0;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
