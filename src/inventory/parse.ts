import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { checksumOf } from './checksum.ts';
import { inventoryFormat, type Inventory, type InventoryFile, type Path, type RuleEntry } from './format.ts';
import { limits } from './limits.ts';
import { checkMeaning } from './meaning.ts';
import { InvalidInventory, locate, refusal, suggest, type Finding, type Problem } from './problem.ts';
import { readYaml } from './read-yaml.ts';

const tooLarge = (): InvalidInventory =>
  refusal('The inventory is larger than 2 MiB.', 'Use lists of tables, and schema.* under `ignore`.');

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
  const options = issue.code === 'invalid_value' ? issue.values.filter((option) => typeof option === 'string') : [];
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

/** A list of tables repeats the rule's children for each, so a short file can stand for very many rules. */
const countRules = (rules: readonly Pick<RuleEntry, 'table' | 'children'>[] = []): number =>
  rules.reduce((sum, { table, children }) => sum + [table].flat().length * (1 + countRules(children)), 0);

function requireModestSize({ scopes, retention = [], identifiers = {} }: InventoryFile): void {
  if (countRules([...Object.values(scopes).flatMap(({ rules }) => rules), ...retention]) > limits.rules) {
    throw refusal(
      `The inventory unfolds to more than ${limits.rules} rules.`,
      'Put fewer children under lists of tables.',
    );
  }
  if (Object.keys(identifiers).length > limits.identifiers) {
    throw refusal(`The inventory has more than ${limits.identifiers} identifiers.`, 'Reach rows through `children`.');
  }
}

/** Reads as much as it can. Throws only when there is no inventory to speak of. */
export function examineInventory(text: string): { inventory: Inventory; problems: Problem[] } {
  if (Buffer.byteLength(text) > limits.bytes) throw tooLarge();
  // YAML counts a lone CR as a line end, and the library does not.
  const source = text.replaceAll(/\r(?!\n)/g, '\n');
  const { data, lineOf } = readYaml(source);
  const { file, findings } = readShape(data);
  if (!file) throw new InvalidInventory(locate(findings, lineOf));
  requireModestSize(file);
  const whole = { ...file, stores: { app: { type: 'postgres', env: 'APP_DATABASE_URL' } as const, ...file.stores } };
  const inventory = { ...whole, checksum: checksumOf(whole), source, lineOf };
  return { inventory, problems: locate([...findings, ...checkMeaning(whole)], lineOf) };
}

export function parseInventory(source: string): Inventory {
  const { inventory, problems } = examineInventory(source);
  if (problems.length > 0) throw new InvalidInventory(problems);
  return inventory;
}

/** Runs `read`, and has its problems name the file. */
export async function fromFile<Result>(file: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof InvalidInventory ? new InvalidInventory(error.problems, file) : error;
  }
}

export function readSource(file: string): Promise<string> {
  return fromFile(file, async () => {
    try {
      if ((await stat(file)).size <= limits.bytes) {
        return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
      }
    } catch (error) {
      const remedy = 'Give the path of a YAML file, saved as UTF-8.';
      throw refusal(`The file cannot be read: ${(error as Error).message}.`, remedy);
    }
    throw tooLarge();
  });
}

export const readInventory = (file: string): Promise<Inventory> =>
  fromFile(file, async () => parseInventory(await readSource(file)));

/** An inventory that may still have problems, such as undecided rules. */
export const readDraft = (file: string): Promise<Inventory> =>
  fromFile(file, async () => examineInventory(await readSource(file)).inventory);
