import { InvalidArgumentError, Option, type Command } from 'commander';

type Action = (...args: never[]) => Promise<number | void>;

/** A command's module is loaded only when it runs, which keeps `--help` quick. */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = (await (await load())[name](...(args as never[]))) ?? 0;
  };
}

/** For a command whose argument is a case, by its whole ID or the short one that the admin UI shows. */
export const lazyOnCase: typeof lazy =
  (load, name) =>
  async (id, ...rest) => {
    const { wholeCaseId } = await import('./case-id.ts');
    await lazy(load, name)(await wholeCaseId(String(id)), ...rest);
  };

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_531) throw new InvalidArgumentError('Give a port from 0 to 65531.');
  return Number(text);
}

function withDates(command: Command): Command {
  return command
    .option('--received-at <time>', 'when the request arrived, such as 2027-01-31T09:00:00Z (default: now)')
    .option('--not-before <time>', 'wait until then')
    .addOption(new Option('--regulation <name>', 'decides the deadline (default: gdpr)').choices(['gdpr', 'ccpa']));
}

export function addErasureCommands(program: Command): void {
  program
    .command('dev')
    .description('run everything on loopback, with the community example or your own inventory')
    .option('--inventory <file>', 'use this inventory, and the stores that the environment names')
    .option('--data-dir <dir>', 'where everything is stored', '.quietus/dev')
    .option('--port <port>', "the API's port; the next four are used too, and 0 picks free ones", port, 7400)
    .action(lazy(() => import('./dev.ts'), 'dev'));
  program
    .command('check')
    .description('hold an inventory against the stores')
    .option('--inventory <file>', 'the inventory', 'inventory.yaml')
    .action(lazy(() => import('./check.ts'), 'runCheck'));
  withDates(program.command('erase [key]'))
    .description("open a case with the application's API key")
    .option('--wait', 'show progress, and then the report')
    .option('--id <uuid>', "the case's ID, which makes a retry safe (default: a new one)")
    .option('--method <text>', 'how the requester proved who they are', 'command_line')
    .option('--reference <text>', 'where that proof is kept')
    .addOption(new Option('--from <file>', 'open a case for each subject in this CSV file').conflicts(['wait', 'id']))
    .option('--column <name>', 'with --from: the column of keys (default: subject)')
    .addOption(new Option('--date-order <order>', 'with --from: how to read 01/02/2027').choices(['dmy', 'mdy']))
    .option('--exact-keys', 'with --from: no spreadsheet has rounded the keys')
    .option('--dry-run', 'with --from: check every line, and open nothing')
    .action(lazy(() => import('./erase.ts'), 'erase'));
}

export function addCaseCommands(program: Command): void {
  const load = (): Promise<typeof import('./cases.ts')> => import('./cases.ts');
  const cases = program.command('cases').description('list, show and work on cases');
  cases
    .command('list', { isDefault: true })
    .description('list cases, nearest deadline first')
    .addOption(
      new Option('--view <view>', '(default: open)').choices([
        'open',
        'mine',
        'to_approve',
        'to_propose',
        'to_review',
        'blocked',
        'overdue',
        'all',
      ]),
    )
    .option('--status <status>', 'only this status')
    .option('--search <text>', 'a case ID, subject key or address')
    .option('--limit <count>', 'at most 200 (default: 50)')
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(lazy(load, 'list'));
  cases.command('show <id>').description('show a case').action(lazyOnCase(load, 'show'));
  cases.command('report <id>').description('show its erasure report').action(lazyOnCase(load, 'report'));
  withDates(cases.command('open <key>'))
    .description('open a case for a second person to approve')
    .requiredOption('--method <text>', 'how the requester proved who they are')
    .requiredOption('--reference <text>', 'where that proof is kept')
    .action(lazy(load, 'open'));
  cases.command('claim <id>').description('assign a case to yourself').action(lazyOnCase(load, 'claim'));
  cases
    .command('approve <id>')
    .description('verify the identity evidence, and approve the plan')
    .requiredOption('--checksum <sha256>', 'of the plan that you read')
    .action(lazyOnCase(load, 'approve'));
  cases.command('resume <id>').description('try a blocked case again').action(lazyOnCase(load, 'resume'));
  cases.command('cancel <id>').description('cancel a case before its first write').action(lazyOnCase(load, 'cancel'));
  addHandlingCommands(cases);
}

function addHandlingCommands(cases: Command): void {
  const load = (): Promise<typeof import('./handling.ts')> => import('./handling.ts');
  cases
    .command('propose <id>')
    .description('propose the handling of the seven domains')
    .requiredOption('--tasks <file>', 'the seven tasks, as a YAML or JSON list')
    .requiredOption('--reason <text>', 'why the case can complete')
    .action(lazyOnCase(load, 'propose'));
  cases
    .command('manifest <id>')
    .description("show the newest proposal's manifest")
    .action(lazyOnCase(load, 'manifest'));
  cases
    .command('review <id>')
    .description('complete the case, or reject the proposal')
    .requiredOption('--checksum <sha256>', 'of the manifest that you read')
    .addOption(new Option('--decision <decision>').choices(['complete_handling', 'reject']).makeOptionMandatory())
    .requiredOption('--reason <text>', 'what you inspected')
    .action(lazyOnCase(load, 'review'));
}

export function addHoldCommands(program: Command): void {
  const load = (): Promise<typeof import('./holds.ts')> => import('./holds.ts');
  const holds = program.command('holds').description('list, place and lift holds');
  holds.command('list', { isDefault: true }).description('list the holds in force').action(lazy(load, 'list'));
  holds
    .command('place <key>')
    .description('stop all erasure of a subject')
    .addOption(new Option('--kind <kind>').choices(['legal', 'investigative']).makeOptionMandatory())
    .requiredOption('--reason <text>', 'shown to staff alone')
    .action(lazy(load, 'place'));
  holds.command('lift <id>').description('lift a hold').action(lazy(load, 'lift'));
}

export function addInventoryCommands(program: Command): void {
  const load = (): Promise<typeof import('./inventories.ts')> => import('./inventories.ts');
  const inventory = program.command('inventory').description('freeze an inventory, as two people');
  inventory.command('list', { isDefault: true }).description('list inventories').action(lazy(load, 'list'));
  inventory.command('propose <file>').description('check an inventory, and propose it').action(lazy(load, 'propose'));
  inventory.command('diff <id>').description('show how it differs from the one before').action(lazy(load, 'diff'));
  inventory
    .command('approve <id>')
    .description('freeze an inventory that someone else proposed')
    .requiredOption('--checksum <sha256>', 'of the inventory that you read')
    .action(lazy(load, 'approve'));
}

export function addAccessCommands(program: Command): void {
  const load = (): Promise<typeof import('./staff.ts')> => import('./staff.ts');
  program
    .command('login')
    .description('sign in through a browser, and print a token for QUIETUS_TOKEN')
    .option('--port <port>', 'where the browser comes back to; 0 picks a free one', port, 7410)
    .action(lazy(() => import('./login.ts'), 'login'));
  const staff = program.command('staff').description('list, add and revoke staff');
  staff.command('list', { isDefault: true }).description('list staff').action(lazy(load, 'listStaff'));
  staff
    .command('add <sub>')
    .description('add or change a member, by the `sub` of their tokens')
    .requiredOption('--name <name>', 'as it shows on cases')
    .addOption(
      new Option('--can <capability...>').choices(['operate', 'review', 'hold', 'administer']).makeOptionMandatory(),
    )
    .option('--as-owner', 'write through QUIETUS_OWNER_DATABASE_URL, for the first administrator')
    .action(lazy(load, 'addStaff'));
  staff.command('revoke <id>').description('revoke a member').action(lazy(load, 'revokeStaff'));

  const keys = program.command('keys').description('list, add and revoke API keys');
  keys.command('list', { isDefault: true }).description('list API keys').action(lazy(load, 'listKeys'));
  keys.command('add <name>').description('add an API key, and show its secret once').action(lazy(load, 'addKey'));
  keys.command('revoke <id>').description('revoke an API key').action(lazy(load, 'revokeKey'));
}

export function addDeploymentCommands(program: Command): void {
  const load = (): Promise<typeof import('./deployment.ts')> => import('./deployment.ts');
  program
    .command('migrate')
    .description('set up or upgrade the control database and its service role')
    .option('--inventory <file>', "also install the journals in this inventory's stores")
    .action(lazy(load, 'migrate'));
  program.command('serve').description('run the API').action(lazy(load, 'serve'));
  program.command('doctor').description('try each dependency, and say what to fix').action(lazy(load, 'doctor'));
  program.command('worker').description('run a worker').action(lazy(load, 'worker'));
  program
    .command('rotate-secret')
    .description('rewrap the keys with QUIETUS_NEW_SECRET')
    .action(lazy(load, 'rotateSecret'));
}
