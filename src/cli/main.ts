#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Refused } from './client.ts';
import { plain } from './output.ts';
import { program } from './program.ts';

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
