import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { callersOf } from '../../src/dev/demo-handling.ts';
import { packagePath } from '../../src/package-root.ts';
import { deploy, startServers } from '../harness/deployment.ts';
import { anonymousJson } from './anonymous.ts';
import { stories } from './stories.ts';

const folder = packagePath('test/workflows/histories');
const fileOf = (name: string): string => join(folder, `${name}.json`);

// One that exists stands for the workflows that are open in someone's deployment, so it is never recorded again.
const missing = Object.entries(stories).filter(([name]) => !existsSync(fileOf(name)));
console.log(`${missing.length} of ${Object.keys(stories).length} histories are missing.`);

if (missing.length > 0) {
  await mkdir(folder, { recursive: true });
  await using parts = new AsyncDisposableStack();
  const servers = parts.use(await startServers());
  const env = await servers.loadExample();
  const inventory = await readFile(packagePath('examples/community/inventory.yaml'), 'utf8');
  const deployment = parts.use(await deploy(servers, inventory, env));
  await deployment.launch('serve');
  await deployment.launch('worker');
  const connection = parts.adopt(await Connection.connect(servers.temporal), (opened) => opened.close());
  const stage = { as: callersOf(deployment), client: new Client({ connection }), appUrl: env.APP_DATABASE_URL };
  for (const [at, [name, story]] of missing.entries()) {
    const history = await story({ ...stage, account: String(at + 1) });
    await writeFile(fileOf(name), anonymousJson(history), { flag: 'wx' });
    console.log(`Recorded ${name}, with ${history.events?.length} events.`);
  }
}
