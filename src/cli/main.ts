#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { about } from '../about.ts';
import { addAdoptionCommands } from './adoption-commands.ts';
import { Refused } from './client.ts';
import * as commands from './commands.ts';
import { addLedgerCommands } from './ledger-commands.ts';
import { plain } from './output.ts';
import { addProofCommands, addWebhookCommands } from './proof-commands.ts';

function addJsonOption(command: Command): void {
  if (command.commands.length === 0) command.option('--json', 'print JSON');
  for (const child of command.commands) addJsonOption(child);
}

const program = new Command('quietus').description(about.description).version(about.version).exitOverride();
commands.addErasureCommands(program);
addAdoptionCommands(program);
commands.addCaseCommands(program);
addProofCommands(program);
commands.addHoldCommands(program);
addLedgerCommands(program);
commands.addInventoryCommands(program);
commands.addAccessCommands(program);
addWebhookCommands(program);
commands.addDeploymentCommands(program);
addJsonOption(program);

let wantsJson = false;
program.hook('preAction', (_, command) => void (wantsJson = command.getOptionValue('json') === true));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const detail = error instanceof Error ? error.message : String(error);
  if (wantsJson)
    console.log(JSON.stringify(error instanceof Refused ? error.problem : { code: 'failed', detail }, null, 2));
  else console.error(plain(detail));
  process.exitCode = 1;
}
