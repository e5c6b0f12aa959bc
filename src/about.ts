import { readFileSync } from 'node:fs';
import { packagePath } from './package-root.ts';

// Read, not imported: the build would copy package.json into dist/, which would then pass for the package's root.
export const about = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
  version: string;
  description: string;
};
