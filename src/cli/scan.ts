import { Presets, SingleBar } from 'cli-progress';
import { scanSubject, type Place, type Scan } from '../erasure/scan/scan.ts';
import { defaultStore } from '../inventory/declared.ts';
import { paragraphs, plain, print, table, type Output } from './output.ts';
import { withSubject } from './subject-command.ts';

function placeRow({
  store,
  table: name,
  column,
  identifier,
  unmatched,
  kept,
  ignored,
  mayCoincide,
}: Place): (string | number)[] {
  const notes = [
    unmatched > 0 && `no rule matches ${unmatched}`,
    kept > 0 && `a rule keeps the value in ${kept}`,
    ignored && 'listed under ignore',
    mayCoincide && 'a short number, so maybe chance',
  ];
  return [
    store === defaultStore ? name : `${name} in ${store}`,
    column,
    identifier,
    unmatched + kept,
    notes.filter(Boolean).join('; '),
  ];
}

function scanText({ tables, places, gaps }: Scan): string {
  const outcome =
    places.length > 0
      ? `An erasure would leave an identifier in ${places.length} place(s).`
      : 'The rules cover all that was found.';
  return paragraphs(
    places.length > 0 && table([['Table', 'Column', 'Identifier', 'Rows', 'Why'], ...places.map(placeRow)]),
    gaps.length > 0 &&
      `Not searched:\n${table(
        gaps.map(({ name, reason }) => [name, reason]),
        '  ',
      )}`,
    `Searched ${tables} table(s). ${outcome}`,
  );
}

export async function scan(spelling: string, options: Output & { readonly inventory: string }): Promise<number> {
  // In a log there is no bar to redraw, so a long scan prints a line now and then.
  const format = `${process.stderr.isTTY ? '{bar} ' : ''}Searching table {value} of {total}: {name}`;
  const bar = new SingleBar(
    { format, barsize: 24, clearOnComplete: true, noTTYOutput: !options.json, notTTYSchedule: 5000 },
    Presets.shades_classic,
  );
  const result = await withSubject(options.inventory, spelling, (premises, key) =>
    scanSubject(premises, key, (done, total, name) => {
      if (done === 0) bar.start(total, 1, { name: plain(name) });
      else bar.update(done + 1, { name: plain(name) });
    }),
  ).finally(() => bar.stop());
  print(options, result, scanText(result));
  return result.places.length + result.gaps.length > 0 ? 1 : 0;
}
