import { Option, type Command } from 'commander';
import { lazy } from './commands.ts';

export function addLedgerCommands(program: Command): void {
  const starting = ['all', 'confirm', 'exclude'];
  program
    .command('replay')
    .description('erase again whatever a restore has brought back')
    .option('--wait', 'show progress, and then the report')
    .option('--all', 'ignore the journals, for a table or a bucket that was restored alone')
    .addOption(
      new Option('--check', 'change nothing, and exit 1 while a store needs a replay').conflicts([
        ...starting,
        'approve',
      ]),
    )
    .option('--confirm <cases...>', 'ambiguous cases whose key still belongs to the erased person')
    .option('--exclude <cases...>', 'ambiguous cases whose key belongs to someone else now')
    .addOption(new Option('--approve <replay>', "approve someone else's --confirm and --exclude").conflicts(starting))
    .action(lazy(() => import('./replay.ts'), 'replay'));
  program
    .command('sweep')
    .description('run the retention rules now')
    .option('--wait', 'wait for the report')
    .action(lazy(() => import('./sweep.ts'), 'sweep'));

  const load = (): Promise<typeof import('./ledger.ts')> => import('./ledger.ts');
  const ledger = program.command('ledger').description('see whether a store or the control database was restored');
  ledger
    .command('status', { isDefault: true })
    .description('hold the ledger against the journals, as `replay --check` does')
    .action(lazy(load, 'status'));
  ledger
    .command('acknowledge')
    .description('let work go on after a restore of the control database')
    .requiredOption('--reason <text>', 'what was lost, and how it was made good')
    .action(lazy(load, 'acknowledge'));
}
