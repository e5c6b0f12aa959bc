import { InvalidArgumentError, Option, type Command } from 'commander';
import { lazy, lazyOnCase } from './commands.ts';

function day(text: string): string {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return text;
  throw new InvalidArgumentError('Give a day such as 2027-01-31.');
}

export function addProofCommands(program: Command): void {
  const load = (): Promise<typeof import('./certificates.ts')> => import('./certificates.ts');
  const certificate = program.command('certificate').description('get a certificate, or the keys that verify it');
  certificate
    .command('get <id>', { isDefault: true })
    .description("print a completed case's certificate, as a JWS")
    .action(lazyOnCase(load, 'get'));
  certificate.command('keys').description('print the published keys').action(lazy(load, 'keys'));
  program
    .command('verify <file>')
    .description('check a certificate, offline, and show what it says')
    .requiredOption('--keys <file>', 'the published keys')
    .action(lazy(load, 'verify'));
  program
    .command('export')
    .description('list the cases of a period, for an auditor')
    .requiredOption('--from <day>', 'the first day of receipt, in UTC', day)
    .requiredOption('--to <day>', 'the last, included', day)
    .addOption(new Option('--format <format>', '--json means jsonl').choices(['csv', 'jsonl']).default('csv'))
    .action(lazy(() => import('./export.ts'), 'exportCases'));
  program
    .command('describe')
    .description('say in plain words what erasure does, for terms and settings')
    .action(lazy(() => import('./describe.ts'), 'describe'));
}

export function addWebhookCommands(program: Command): void {
  const load = (): Promise<typeof import('./webhooks.ts')> => import('./webhooks.ts');
  const webhooks = program.command('webhooks').description('list, add and remove webhook targets');
  webhooks
    .command('list', { isDefault: true })
    .description('list targets and their failures')
    .action(lazy(load, 'list'));
  webhooks.command('add <url>').description('add a target, and show its secret once').action(lazy(load, 'add'));
  webhooks.command('retry <id>').description("try a target's failed deliveries again now").action(lazy(load, 'retry'));
  webhooks.command('remove <id>').description('remove a target').action(lazy(load, 'remove'));
}
