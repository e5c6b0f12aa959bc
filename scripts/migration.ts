// Regenerates the contract and the initial migration from prisma/contract.prisma and prisma/sql.
// With --check it changes nothing, and fails when what is committed differs.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { packagePath } from '../src/package-root.ts';

const generated = ['prisma/contract.json', 'prisma/contract.d.ts', 'prisma/migrations'];
const name = '20270101T0000_init';
const createdAt = '2027-01-01T00:00:00.000Z';
// Rules come first, since a function with a SQL-standard body needs what it calls to exist.
const sqlPatterns = ['begin.sql', 'rules/*.sql', 'commands/*.sql', 'guards/*.sql', 'end.sql'];

function node(cwd: string, ...args: string[]): void {
  execFileSync(process.execPath, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
}

function withSql(migration: string): string {
  const files = sqlPatterns.flatMap((pattern) => fs.globSync(pattern, { cwd: packagePath('prisma/sql') }).toSorted());
  const operation = `      rawSql({
        id: 'guards',
        label: 'Commands, guards and grants',
        operationClass: 'additive',
        target: { id: 'postgres' },
        precheck: [],
        execute: ${JSON.stringify(files)}.map((file) => ({
          description: file,
          sql: readFileSync(new URL(\`../../../sql/\${file}\`, import.meta.url), 'utf8'),
        })),
        postcheck: [],
      }),\n`;
  return migration
    .replace('import {\n', "import { readFileSync } from 'node:fs';\nimport {\n  rawSql,\n")
    .replace(/^ {4}\];\n {2}\}\n\}/m, (end) => operation + end);
}

function generate(dir: string): void {
  for (const path of ['prisma.config.ts', 'prisma/contract.prisma', 'prisma/sql']) {
    fs.cpSync(packagePath(path), join(dir, path), { recursive: true });
  }
  node(dir, packagePath('scripts/prisma.ts'), 'contract', 'emit');
  node(dir, packagePath('scripts/prisma.ts'), 'migration', 'plan', '--name', 'init');
  const app = join(dir, 'prisma/migrations/app');
  fs.renameSync(join(app, fs.globSync('*_init', { cwd: app }).join()), join(app, name));
  const edit = (file: string, change: (text: string) => string): void =>
    fs.writeFileSync(join(app, name, file), change(fs.readFileSync(join(app, name, file), 'utf8')));
  edit('migration.json', (text) => JSON.stringify({ ...JSON.parse(text), createdAt }));
  edit('migration.ts', withSql);
  node(dir, join(app, name, 'migration.ts'));
}

function readGenerated(root: string): Map<string, string> {
  const paths = fs.globSync([...generated, 'prisma/migrations/**'], { cwd: root });
  const files = paths.filter((path) => fs.statSync(join(root, path)).isFile());
  return new Map(files.map((path) => [path, fs.readFileSync(join(root, path), 'utf8')]));
}

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
// Inside the package, where the generated code can find its imports.
fs.mkdirSync(packagePath('.quietus'), { recursive: true });
using scratch = fs.mkdtempDisposableSync(packagePath('.quietus/migration-'));
generate(scratch.path);

const [wanted, present] = [readGenerated(scratch.path), readGenerated(packagePath('.'))];
const stale = [...new Set([...wanted.keys(), ...present.keys()])].filter(
  (path) => wanted.get(path) !== present.get(path),
);
if (stale.length > 0 && check) {
  console.error(`Out of date: ${stale.join(', ')}. Run \`npm run migration\`.`);
  process.exitCode = 1;
} else if (stale.length > 0) {
  fs.rmSync(packagePath('prisma/migrations'), { recursive: true, force: true });
  for (const path of generated) fs.cpSync(join(scratch.path, path), packagePath(path), { recursive: true });
}
