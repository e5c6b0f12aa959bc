import type { Control } from './control.ts';

/** A read that every step or request makes. Prisma then builds its SQL once, which is most of what it costs. */
export function prepared<Params, Result>(
  prepare: (
    control: Control,
  ) => Promise<{ query(runtime: ReturnType<Control['prisma']['runtime']>, params: Params): Result }>,
): (control: Control, params: Params) => Promise<Awaited<Result>> {
  const queries = new WeakMap<Control['prisma'], ReturnType<typeof prepare>>();
  return async (control, params): Promise<Awaited<Result>> => {
    const query = await queries.getOrInsertComputed(control.prisma, () => prepare(control));
    return await query.query(control.prisma.runtime(), params);
  };
}
