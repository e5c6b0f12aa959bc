import { Option, type Command } from 'commander';
import { lazy } from './commands.ts';

export function addAdoptionCommands(program: Command): void {
  program
    .command('init')
    .description('draft an inventory from a live database')
    .option('--inventory <file>', 'the file to write', 'inventory.yaml')
    .option('--env <variable>', "the variable that holds the database's URL", 'APP_DATABASE_URL')
    .option('--subject <table>', 'the table of accounts (default: a guess)')
    .option('--key <column>', 'its key (default: the primary key)')
    .option('--force', 'replace the file if it exists')
    .addOption(
      new Option('--update', 'add what migrations have brought to the file').conflicts([
        'force',
        'subject',
        'key',
        'env',
      ]),
    )
    .action(lazy(() => import('./init.ts'), 'init'));
  program
    .command('plan [key]')
    .description('rehearse an erasure, and change nothing')
    .option('--inventory <file>', 'the inventory', 'inventory.yaml')
    .option('--mermaid', 'draw the inventory as a Mermaid graph instead')
    .action(lazy(() => import('./plan.ts'), 'plan'));
  program
    .command('scan <key>')
    .description("search every table for a subject's identifiers where no rule covers them")
    .option('--inventory <file>', 'the inventory', 'inventory.yaml')
    .action(lazy(() => import('./scan.ts'), 'scan'));
  program
    .command('schema')
    .description("print the inventory's JSON Schema")
    .action(lazy(() => import('./schema.ts'), 'schema'));
}
