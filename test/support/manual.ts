import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { packagePath } from '../../src/package-root.ts';
import { commandEnv, main } from './cli.ts';
import { until } from './stack.ts';

export const pageOf = (path: string) => readFileSync(packagePath(path), 'utf8');

/** Columns may be padded to any width, `…` stands for anything, and a `<word>` that has no value yet for any word. */
function patternOf(line: string) {
  const piecesOf = (word: string) =>
    word.split(/(<[a-z-]+>|…)/).map((piece, at) => {
      if (at % 2 === 0) return RegExp.escape(piece);
      return piece === '…' ? '.*' : `(?<${piece.slice(1, -1).replaceAll('-', '_')}>\\S+)`;
    });
  const words = line
    .trim()
    .split(/ +/)
    .map((word) => piecesOf(word).join(''));
  return new RegExp(`^ *${words.join(' +').replaceAll(/ \+\.\*|\.\* \+/g, '.*')}$`, 'm');
}

interface Reader {
  cwd: string;
  env?: object;
  /** What `quietus` runs. */
  program?: string;
  /** For each `<word>` that the reader must supply. */
  values?: Record<string, string>;
  /** What the reader does with a block in each other language. */
  blocks?: Record<string, (block: string) => unknown>;
}

/** A terminal that follows pages of the manual. It remembers its variables, and stops its servers in the end. */
export function openTerminal({ cwd, env, program = main, values = {}, blocks = {} }: Reader) {
  const options = { cwd, env: { ...commandEnv, ...env, NODE: process.execPath, MAIN: program } };
  const setUp = ['exec 2>&1'];
  const shell = (command: string) => {
    const line = command.replace(/^((\w+=\S+ )*)quietus /, '$1exec "$NODE" "$MAIN" ');
    return ['-c', [...setUp, line].join('\n')];
  };
  const servers: { output: string; stop(): Promise<unknown[]> }[] = [];
  const filled = (text: string) => text.replaceAll(/<([a-z-]+)>/g, (word, name) => values[name] ?? word);

  async function start(command: string) {
    const child = spawn('bash', shell(command.replace('quietus dev', '$& --port 0')), options);
    const exited = once(child, 'exit');
    const server = { output: '', stop: () => (child.kill(), exited) };
    servers.push(server);
    child.stdout.on('data', (chunk) => (server.output += chunk));
    await until(command, async () => server.output.includes('is running') || child.exitCode !== null);
    return server.output;
  }

  async function run(command: string): Promise<string> {
    if (/^(export|set|unset|alias) /.test(command)) return (setUp.push(command), '');
    if (/quietus (dev|serve|worker)/.test(command)) return start(command);
    return new Promise((resolve) => execFile('bash', shell(command), options, (_, output) => resolve(output)));
  }

  /** Runs each command, and expects the lines that the page shows below it. Gives the last one's output. */
  async function follow(text: string) {
    let output = '';
    for (const [, language, block] of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
      if (language !== 'console') await blocks[language](filled(block));
      for (const session of block.split(/^\$ /m).slice(1)) {
        const [command, ...shown] = session.trimEnd().split('\n');
        output = await run(filled(command));
        for (const line of shown) {
          const pattern = patternOf(filled(line));
          expect(output).toMatch(pattern);
          for (const [name, value] of Object.entries(pattern.exec(output).groups ?? {}))
            values[name.replaceAll('_', '-')] = value;
        }
      }
    }
    return output;
  }

  return {
    run,
    follow,
    servers,
    values,
    [Symbol.asyncDispose]: async () => {
      await Promise.all(servers.map((server) => server.stop()));
    },
  };
}
