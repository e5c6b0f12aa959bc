import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { packagePath } from '../src/package-root.ts';

/** Writes a generated file. With --check it fails instead when the file differs, and names the npm script. */
export function writeGenerated(path: string, text: string, script: string): void {
  const file = packagePath(path);
  if (!parseArgs({ options: { check: { type: 'boolean' } } }).values.check) writeFileSync(file, text);
  else if (readFileSync(file, 'utf8') !== text) {
    console.error(`${path} is out of date. Run \`npm run ${script}\`.`);
    process.exitCode = 1;
  }
}
