import { Command } from 'commander';
import { about } from '../about.ts';
import { addAdoptionCommands } from './adoption-commands.ts';
import * as commands from './commands.ts';
import { addLedgerCommands } from './ledger-commands.ts';
import { addProofCommands, addWebhookCommands } from './proof-commands.ts';

function addJsonOption(command: Command): void {
  if (command.commands.length === 0) command.option('--json', 'print JSON');
  for (const child of command.commands) addJsonOption(child);
}

export const program = new Command('quietus').description(about.description).version(about.version).exitOverride();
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
