import { checkInventory } from '../erasure/check.ts';
import { examineInventory, readSource } from '../inventory/parse.ts';
import { formatProblems, InvalidInventory, type Problem } from '../inventory/problem.ts';
import { Stores } from '../stores/stores.ts';

async function examine(file: string): Promise<{ checksum?: string; problems: readonly Problem[] }> {
  const stores = new Stores(process.env);
  try {
    const { inventory, problems } = examineInventory(await readSource(file));
    const all = [...problems, ...(await checkInventory({ inventory, stores }))];
    return { checksum: inventory.checksum, problems: all.toSorted((a, b) => a.line - b.line) };
  } catch (error) {
    if (error instanceof InvalidInventory) return { problems: error.problems };
    throw error;
  } finally {
    await stores.close();
  }
}

export async function runCheck({ inventory: file, json }: { inventory: string; json?: boolean }): Promise<number> {
  const { checksum, problems } = await examine(file);
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const tally = `${errors} error(s), ${problems.length - errors} warning(s).`;
  const verdict = errors > 0 ? tally : `${file} fits its stores: ${tally} Its checksum is ${checksum}.`;
  const text = problems.length > 0 ? `${formatProblems(file, problems)}\n\n${verdict}` : verdict;
  console.log(json ? JSON.stringify({ ok: errors === 0, checksum, problems }, null, 2) : text);
  return errors > 0 ? 1 : 0;
}
