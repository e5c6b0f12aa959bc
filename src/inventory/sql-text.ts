/** A trusted piece of SQL from the inventory, read just far enough to bind it and to see what it may depend on. */
export interface Fragment {
  /** SQL text, with the identifiers that `:name` binds in between. Comments are gone. */
  readonly pieces: readonly (string | { readonly identifier: string })[];
  /** Every name in it that does not merely qualify another, folded as PostgreSQL would. */
  readonly words: ReadonlySet<string>;
  readonly calls: ReadonlySet<string>;
  readonly identifiers: readonly string[];
  readonly hasSubquery: boolean;
  /** Why it is not one self-contained expression. */
  readonly flaw?: string;
}

const token = new RegExp(
  [
    String.raw`(?<comment>--[^\n]*|/\*[^]*?\*/)`,
    String.raw`[eE]'(?:[^'\\]|\\[^]|'')*'|'(?:[^']|'')*'|(?<tag>\$(?:[\p{L}_][\p{L}\d_]*)?\$)[^]*?\k<tag>`,
    String.raw`"(?<quoted>(?:[^"]|"")+)"`,
    String.raw`::|(?<![\p{L}\d_\])]):(?<bound>[A-Za-z]\w*)`,
    String.raw`(?<word>[\p{L}_][\p{L}\d_$]*)`,
    '[^]',
  ].join('|'),
  'gu',
);

const strays: Record<string, string> = {
  ';': 'it has a semicolon',
  "'": 'a quote is never closed',
  '"': 'a quote is never closed',
  $: 'it has a $ parameter',
};

export function readFragment(text: string): Fragment {
  const pieces: (string | { identifier: string })[] = [];
  const [words, calls, identifiers] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let [depth, hasSubquery] = [0, false];
  let flaw: string | undefined;
  for (const { 0: piece, groups = {}, index } of text.matchAll(token)) {
    const { comment, quoted, bound, word } = groups;
    const name = quoted?.replaceAll('""', '"') ?? word?.toLowerCase();
    const next = name && text.slice(index + piece.length).trimStart();
    if (name && !/^\.[^*]/.test(next!)) words.add(name);
    if (name && next!.startsWith('(')) calls.add(name);
    if (bound) identifiers.add(bound);
    hasSubquery ||= /^(select|table)$/i.test(word ?? '');
    depth += Number(piece === '(') - Number(piece === ')');
    // An unbalanced `a) or (b` would slip out of the match that it is meant to narrow.
    if (depth < 0) flaw ??= 'its parentheses do not balance';
    if (piece.length === 1) flaw ??= strays[piece];
    const last = pieces.at(-1);
    if (bound) pieces.push({ identifier: bound });
    else if (typeof last === 'string') pieces[pieces.length - 1] = last + (comment ? ' ' : piece);
    else pieces.push(comment ? ' ' : piece);
  }
  if (depth !== 0) flaw ??= 'its parentheses do not balance';
  return { pieces, words, calls, identifiers: [...identifiers], hasSubquery, flaw };
}
