interface Parameter {
  readonly value: unknown;
}

/** SQL text with its parameters in place. Only `raw` and `identifier` make text, so a value can never become SQL. */
export interface Sql {
  readonly parts: readonly (string | Parameter | Sql)[];
}

export function sql(strings: TemplateStringsArray, ...pieces: Sql[]): Sql {
  return { parts: strings.flatMap((text, index) => (index < pieces.length ? [text, pieces[index]!] : [text])) };
}

/** For text from this code, the catalog or the approved inventory. */
export const raw = (text: string): Sql => ({ parts: [text] });

export const parameter = (value: unknown, type: string): Sql => ({ parts: [{ value }, `::${type}`] });

export const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const identifier = (...names: string[]): Sql => raw(names.map(quote).join('.'));

export function join(pieces: readonly Sql[], separator = ', '): Sql {
  return { parts: pieces.flatMap((piece, index) => (index === 0 ? [piece] : [separator, piece])) };
}

export const always = raw('true');
export const never = raw('false');

function combine(conditions: readonly Sql[], operator: string, neutral: Sql, decisive: Sql): Sql {
  if (conditions.includes(decisive)) return decisive;
  const rest = conditions.filter((condition) => condition !== neutral);
  return rest.length === 0 ? neutral : sql`(${join(rest, operator)})`;
}

export const and = (...conditions: Sql[]): Sql => combine(conditions, ' and ', always, never);

export const or = (...conditions: Sql[]): Sql => combine(conditions, ' or ', never, always);

/** Unlike NOT, this holds where the condition is null. */
export function unless(condition: Sql): Sql {
  return condition === never ? always : condition === always ? never : sql`(${condition}) is not true`;
}

/** A piece that is used twice sends its parameters once. */
export function render(statement: Sql): { text: string; values: unknown[] } {
  const numbers = new Map<Parameter, number>();
  const write = (part: string | Parameter | Sql): string => {
    if (typeof part === 'string') return part;
    if ('parts' in part) return part.parts.map(write).join('');
    return `$${numbers.getOrInsert(part, numbers.size + 1)}`;
  };
  const text = write(statement);
  return { text, values: [...numbers.keys()].map(({ value }) => value) };
}
