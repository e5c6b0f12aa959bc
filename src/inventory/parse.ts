import { readFile, stat } from 'node:fs/promises';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document, type YAMLError } from 'yaml';
import { z } from 'zod';
import { checksumOf } from './checksum.ts';
import { inventoryFormat, type Inventory, type InventoryFile, type Path } from './format.ts';
import { checkMeaning } from './meaning.ts';
import { InvalidInventory, locate, suggest, type Finding, type Problem } from './problem.ts';

const maxBytes = 2 * 2 ** 20;
const maxNodes = 500_000;
const maxDepth = 40;

const refusal = (message: string, remedy: string, line = 1): Problem => ({ line, severity: 'error', message, remedy });
const tooLarge = refusal('The inventory is larger than 2 MiB.', 'Use lists of tables, and schema.* under `ignore`.');

const syntaxRemedies: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Merge the two entries, or remove one.',
  MULTIPLE_DOCS: 'Remove the --- line.',
};

function lineAt(document: Document, lines: LineCounter, path: Path): number {
  let [node, offset]: [unknown, number] = [document.contents, 0];
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return Math.max(1, lines.linePos(offset).line);
}

/** Walks aliases as often as they are used, so it measures what they expand to. */
function isWithinLimits(data: unknown): boolean {
  let nodes = 0;
  const fits = (node: unknown, depth: number): boolean =>
    ++nodes <= maxNodes &&
    depth <= maxDepth &&
    (typeof node !== 'object' || Object.values(node ?? {}).every((child) => fits(child, depth + 1)));
  return fits(data, 0);
}

function toData(document: Document): unknown {
  // A postcode of 01234 or a key above 2^53 must reach PostgreSQL as it was typed.
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
    },
  });
  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    throw new InvalidInventory([refusal(`${(error as Error).message}.`, 'Mend the anchors and aliases.')]);
  }
  if (isWithinLimits(data)) return data;
  const message = `The inventory expands to more than ${maxNodes} values, or nests deeper than ${maxDepth}.`;
  throw new InvalidInventory([refusal(message, 'Use fewer aliases, and fewer levels of `children`.')]);
}

const valueAt = (data: unknown, path: Path): unknown =>
  path.reduce<unknown>((node, key) => (node as Record<string, unknown> | undefined)?.[key], data);

function describeIssue(issue: z.core.$ZodIssue, data: unknown): Finding[] {
  const path = issue.path as Path;
  const finding = (message: string, remedy: string, at = path): Finding => ({
    path: at,
    weight: 'harm',
    message,
    remedy,
  });
  if (issue.code === 'unrecognized_keys') {
    const known = issue.message.split(', ');
    return issue.keys.map((key) =>
      finding(`There is no key named ${key} here.`, suggest(key, known, `Use one of: ${issue.message}.`), [
        ...path,
        key,
      ]),
    );
  }
  if (path.length === 0) return [finding('This is not an inventory.', 'It needs `version`, `subject` and `scopes`.')];
  const name = path.findLast((key) => typeof key === 'string');
  const value = valueAt(data, path);
  if (value === undefined) return [finding(`\`${name}\` is missing.`, 'Add it, or check the indent.')];
  const detail =
    issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message.replace('Invalid input: e', 'E');
  const options = issue.code === 'invalid_value' ? issue.values.map(String) : [];
  return [finding(`\`${name}\` is not valid.`, suggest(typeof value === 'string' ? value : '', options, `${detail}.`))];
}

function knownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  if (issue.inst instanceof z.ZodObject) return Object.keys(issue.inst.shape).join(', ');
  return issue.inst instanceof z.ZodRecord ? (issue.inst.keyType as z.ZodEnum).options.join(', ') : undefined;
}

/** An unknown key is reported and then set aside, so that it does not hide the problems behind it. */
function readShape(data: unknown): { file?: InventoryFile; findings: Finding[] } {
  const result = inventoryFormat.safeParse(data, { error: knownKeys });
  if (result.success) return { file: result.data, findings: [] };
  const findings = result.error.issues.flatMap((issue) => describeIssue(issue, data));
  for (const issue of result.error.issues) {
    if (issue.code !== 'unrecognized_keys') continue;
    for (const key of issue.keys) Reflect.deleteProperty(valueAt(data, issue.path as Path) as object, key);
  }
  return { file: inventoryFormat.safeParse(data).data, findings };
}

/** Reads as much as it can. Throws only when there is no inventory to speak of. */
export function examineInventory(source: string): { inventory: Inventory; problems: Problem[] } {
  if (Buffer.byteLength(source) > maxBytes) throw new InvalidInventory([tooLarge]);
  const lines = new LineCounter();
  const document = parseDocument(source, { lineCounter: lines, prettyErrors: false, stringKeys: true, merge: true });
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const remedy = syntaxRemedies[error.code] ?? 'Check the indent and the quoting, here and on the line above.';
    throw new InvalidInventory([refusal(`${error.message}.`, remedy, lines.linePos(error.pos[0]).line)]);
  }
  const lineOf = (path: Path): number => lineAt(document, lines, path);
  const { file, findings } = readShape(toData(document));
  if (!file) throw new InvalidInventory(locate(findings, lineOf));
  const whole = { ...file, stores: { app: { type: 'postgres', env: 'APP_DATABASE_URL' } as const, ...file.stores } };
  const inventory = { ...whole, checksum: checksumOf(whole), source, lineOf };
  return { inventory, problems: locate([...findings, ...checkMeaning(whole)], lineOf) };
}

export function parseInventory(source: string): Inventory {
  const { inventory, problems } = examineInventory(source);
  if (problems.length > 0) throw new InvalidInventory(problems);
  return inventory;
}

export async function readSource(file: string): Promise<string> {
  try {
    if ((await stat(file)).size > maxBytes) throw new InvalidInventory([tooLarge], file);
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    if (error instanceof InvalidInventory) throw error;
    const problem = refusal(
      `The file cannot be read: ${(error as Error).message}.`,
      'Give the path of a YAML file, saved as UTF-8.',
    );
    throw new InvalidInventory([problem], file);
  }
}

export async function readInventory(file: string): Promise<Inventory> {
  const source = await readSource(file);
  try {
    return parseInventory(source);
  } catch (error) {
    throw error instanceof InvalidInventory ? new InvalidInventory(error.problems, file) : error;
  }
}
