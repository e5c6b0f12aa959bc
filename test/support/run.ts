import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** A value that the global set-up left for the test files. */
export function fromSetup(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set: QUIETUS_TEST_SERVERS leaves out a server that this test needs.`);
  return value;
}

/** An empty folder, removed when the whole run ends. */
export function temporaryFolder(): string {
  return mkdtempSync(join(fromSetup('QUIETUS_TEST_DIR'), 'folder-'));
}
