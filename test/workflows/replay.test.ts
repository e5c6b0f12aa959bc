import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { stories } from '../../scripts/histories/stories.ts';
import { workflowBundle } from '../../src/temporal/worker.ts';
import * as workflows from '../../workflows/index.ts';

Runtime.install({
  logger: new DefaultLogger('ERROR', () => {}),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

const folder = join(import.meta.dirname, 'histories');
const files = globSync('**/*.json', { cwd: folder });
const read = (file: string) => readFileSync(join(folder, file), 'utf8');
const { code } = await workflowBundle();

/** The error for each history that the code cannot replay. */
async function failuresOf(bundled: string, among = files) {
  const histories = among.map((file) => ({ workflowId: file, history: JSON.parse(read(file)) }));
  const results = await Array.fromAsync(Worker.runReplayHistories({ workflowBundle: { code: bundled } }, histories));
  expect(results).toHaveLength(among.length);
  return Object.fromEntries(results.flatMap(({ workflowId, error }) => (error ? [[workflowId, error.message]] : [])));
}

test('every state of a case, and every workflow, has a history', () => {
  expect(files).toEqual(expect.arrayContaining(Object.keys(stories).map((name) => `${name}.json`)));
  const started = files.map((file) => JSON.parse(read(file)).events[0].workflowExecutionStartedEventAttributes);
  expect(started.map(({ workflowType }) => workflowType.name)).toEqual(expect.arrayContaining(Object.keys(workflows)));
});

test("today's workflows replay every recorded history", async () => {
  expect(await failuresOf(code)).toEqual({});
});

test.each([
  ['a step is dropped', 'await execution.recordRevocation();', '', 'case-awaiting-review.json'],
  ['a small step calls another activity', 'a.captureEarly(', 'a.planExecution(', 'case-scheduled.json'],
  ['a long step becomes a local one', 'if (small) {', 'if (true) {', 'case-erasing.json'],
  ['a run continues as new later', 'maxHistoryEvents = 500', 'maxHistoryEvents = 900', 'case-continued-as-new.json'],
])('the replay fails when %s', async (_, from, to, file) => {
  expect(code).toContain(from);
  expect(await failuresOf(code.replace(from, to), [file])).toEqual({ [file]: expect.any(String) });
});

test('no history names a host, a process or a path, even inside a payload', () => {
  const decoded = (file: string) => read(file).replaceAll(/"data":"([^"]*)"/g, (_, data) => atob(data));
  const telling = /\w@\w|file:|node_modules|\.[jt]s:\d|127\.0\.0\.1/;
  expect(files.filter((file) => telling.test(decoded(file)))).toEqual([]);
});
