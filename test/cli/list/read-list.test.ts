import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readList } from '../../../src/cli/list/read-list.ts';
import { temporaryFolder } from '../../support/run.ts';

function saved(content: string | Buffer) {
  const file = join(temporaryFolder(), 'list.csv');
  writeFileSync(file, content);
  return file;
}

const read = (content: string | Buffer, options = {}) => readList(saved(content), { method: 'letter', ...options });
const clean = 'subject,received_at,reference\n007,2026-12-01,"Zoë, T-1"\n42,2026-12-02T09:30:00Z,T-2\n';

test.each(
  Object.entries({
    clean,
    'with a BOM and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'with CR alone': clean.replaceAll('\n', '\r'),
    'as UTF-16 with tabs': Buffer.from(`\uFEFF${clean.replaceAll(/,(?! )/g, '\t')}`, 'utf16le'),
    'with semicolons and a hint': `sep=;\n${clean.replaceAll(/,(?! )/g, ';').replaceAll('"', '')}`,
    'with a title and empty rows': `Requests, December\n,,\n${clean.replace('\n42', '\n\n,,\n42')},,\n`,
    'with other spellings': clean
      .replace('subject,received_at', '"SUBJECT", Received At ')
      .replace('007', '"=""007"""'),
    'with spaces after commas': clean.replaceAll(/,(?! )/g, ', '),
    'with other dates': clean.replace('2026-12-01', '2026/12/1').replace('T09:30:00Z', ' 10:30+01'),
    'with an empty first column': clean.replaceAll(/^(?=.)/gm, ','),
  }),
)('a list %s gives the same requests', async (_, content) => {
  const { entries, faults } = await read(content);
  expect(faults).toEqual([]);
  expect(entries.map(({ request }) => request)).toEqual([
    { subject: '007', receivedAt: '2026-12-01T00:00:00Z', identity: { method: 'letter', reference: 'Zoë, T-1' } },
    { subject: '42', receivedAt: '2026-12-02T09:30:00Z', identity: { method: 'letter', reference: 'T-2' } },
  ]);
});

test('a bare list needs no header, and keeps every digit', async () => {
  const { entries } = await read('9007199254740993;\r\n\r\n12e345;\r\n');
  expect(entries).toMatchObject([
    { line: 1, request: { subject: '9007199254740993' } },
    { line: 3, request: { subject: '12e345', identity: { reference: expect.stringMatching(/^list-\w+-line-3$/) } } },
  ]);
});

test('a named column is read in place of `subject`, and what is passed over is told', async () => {
  const { entries, notRead } = await read('Tickets\nSubject,User ID\nDelete me,5\n', { column: 'user_id' });
  expect(entries).toMatchObject([{ line: 3, request: { subject: '5' } }]);
  expect(notRead).toEqual(['1 row(s) above the header', 'the column "Subject"']);
});

test.each([
  ['9.0072E+15;', 'has rounded'],
  ['9,0072E+15;', 'has rounded'],
  ['9.00719925474099e015;', 'has rounded'],
  ['1E+16;', 'has rounded'],
  ['9007199254740990;', 'may have lost its last digits'],
  [';2026-01-01', 'has no key'],
  ['1;01/02/2026', 'only one way'],
  ['1;46023', 'day number'],
  ['1;2026-02-30', 'only one way'],
  ['1;2999-01-01', 'in the future'],
  ['1;;;234', 'more cells than the header'],
  ['Zo\xEB;', 'not UTF-8'],
])('the line %s is refused by its number', async (line, cause) => {
  const { faults } = await read(Buffer.from(`subject;received at;note\r\n2;;"two\r\nlines"\r\n${line}\r\n`, 'latin1'));
  expect(faults).toEqual([{ line: 4, message: expect.stringContaining(cause) }]);
});

test.each([
  ['14/12/2026', undefined, '2026-12-14T00:00'],
  ['12/14/2026 12:05 AM', undefined, '2026-12-14T00:05'],
  ['14.12.2026 9:30', undefined, '2026-12-14T09:30'],
  ['5/5/2026', undefined, '2026-05-05T00:00'],
  ['1-Feb-2026', 'mdy', '2026-02-01T00:00'],
  ['February 1, 2026, 3:15 pm', undefined, '2026-02-01T15:15'],
  ['01/02/2026', 'dmy', '2026-02-01T00:00'],
  ['1/2/26', 'mdy', '2026-01-02T00:00'],
  ['14/12/2026', 'mdy', undefined],
  ['25/12/14', undefined, undefined],
  ['1/2/026', 'dmy', undefined],
])('the date %s, in the order %s, is %s', async (date, dateOrder, wanted) => {
  const { entries } = await read(`subject;received_at\n1;${date}`, { dateOrder });
  expect(entries[0]?.request.receivedAt?.slice(0, 16)).toBe(wanted);
});

test('--exact-keys vouches for trailing zeros, but not for an exponent', async () => {
  const list = await read('9007199254740990\n9.0072E+15', { exactKeys: true });
  expect(list).toMatchObject({ entries: [{ line: 1 }], faults: [{ line: 2 }] });
});

test.each([
  ['ticket,user\n1,2', '--column'],
  ['1,234\n', '--column'],
  ['subject,Subject\n1,2', 'two columns'],
  ['subject\n\n', 'no subjects'],
  ['subject\n"1\n2\n', 'never closed'],
  ['PK\x03\x04', 'workbook'],
])('the file %j is refused whole', (content, cause) => expect(read(content)).rejects.toThrow(cause));

test('a list past a limit is refused', async () => {
  await expect(read('1\n'.repeat(100_001))).rejects.toThrow('more than 100,000');
  const huge = saved('');
  truncateSync(huge, 2 ** 32);
  await expect(readList(huge, {})).rejects.toThrow('32 MiB');
});

test("a request's date is never passed over", async () => {
  const renamed = 'subject,Date received,Signed up\n7,11/14/2026,2020-01-01\n';
  await expect(read(renamed)).rejects.toThrow('"Date received" may say when each request came');
  expect((await read(renamed, { receivedAt: '2026-11-14T00:00:00Z' })).entries).toHaveLength(1);
});
