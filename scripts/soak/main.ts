import { randomInt } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { soak, type SoakOptions } from './soak.ts';

function positive(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 999999.');
  return Number(text);
}

const { pace, minutes, ...options } = program
  .name('npm run soak --')
  .option('--seed <text>', 'fixes the data, the subjects and the faults', String(randomInt(1_000_000)))
  .option('--cases <count>', 'accounts to erase', positive, 300)
  .option('--faults <count>', 'faults to cause', positive, 200)
  .option('--pace <ms>', 'the mean time between faults', positive, 4000)
  .option('--minutes <count>', 'whatever has not finished by then has failed', positive, 30)
  .addOption(new Option('--media <store>', 'where the photos are').choices(['s3', 'folder']).default('s3'))
  .parse()
  .opts<Pick<SoakOptions, 'seed' | 'cases' | 'faults' | 'media'> & { pace: number; minutes: number }>();

const say = (line: string): void => console.log(`${(performance.now() / 1000).toFixed(0).padStart(5)} s  ${line}`);
const dir = await mkdtemp(join(tmpdir(), 'quietus-soak-'));
say(`Seed ${options.seed}. The logs and the data are in ${dir}, and stay there unless all is well.`);

const { problems, completed, faults, traffic, found } = await soak({
  ...options,
  dir,
  say,
  paceMs: pace,
  limitMs: minutes * 60_000,
});
const kinds = [...Map.groupBy(faults, (name) => name)].map(([name, { length }]) => `${length} ${name}`);
say(`${completed} of ${options.cases} cases completed through ${faults.length} faults: ${kinds.join(', ')}.`);
say(`Meanwhile the application cast ${traffic.votes} votes and uploaded ${traffic.uploads} photos.`);
say(`Compared ${Object.values(found.tables).flat().length} rows and ${found.objects.size} objects.`);
for (const problem of problems) console.error(problem);
say(`${problems.length} problems.`);
if (problems.length > 0) process.exitCode = 1;
else await rm(dir, { recursive: true });
