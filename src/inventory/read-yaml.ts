import {
  Composer,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
  type Pair,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import type { Path } from './format.ts';
import { limits } from './limits.ts';
import { refusal } from './problem.ts';

type Keys = Map<YAMLMap, Map<string, Pair>>;

const syntaxRemedies: Partial<Record<YAMLError['code'], string>> = { TAB_AS_INDENT: 'Indent with spaces.' };

/** Stops at the first level too many, where the library would build the whole tree first. */
function* tokensOf(source: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    // The document and the value in hand are on the stack too.
    if (parser.stack.length > limits.depth + 2) {
      const message = `The inventory nests deeper than ${limits.depth} levels.`;
      throw refusal(message, 'Use fewer levels of `children`.', lines.linePos(parser.offset).line);
    }
  }
  yield* parser.end();
}

function compose(source: string, lines: LineCounter): Document {
  if (source.includes('\0')) throw refusal('The file holds NUL bytes, as UTF-16 does.', 'Save it as UTF-8.');
  // The library's own test for repeated keys takes quadratic time.
  const composer = new Composer({ stringKeys: true, merge: true, uniqueKeys: false });
  const [document, second] = composer.compose(tokensOf(source, lines), true, source.length);
  const [error] = [...document!.errors, ...document!.warnings];
  if (error) {
    const { line } = lines.linePos(error.pos[0]);
    const remedy = source.split('\n')[line - 1]?.includes('\u00A0')
      ? 'Replace the no-break spaces on this line with plain ones.'
      : (syntaxRemedies[error.code] ?? 'Check the indent and the quoting, here and on the line above.');
    throw refusal(`${error.message}.`, remedy, line);
  }
  if (!second) return document!;
  throw refusal('A second document begins here.', 'Remove the --- line.', lines.linePos(second.range[0]).line);
}

function keysOf(map: YAMLMap, lineOf: (node: unknown) => number): Map<string, Pair> {
  const pairs = new Map<string, Pair>();
  for (const pair of map.items) {
    const name = (pair.key as Scalar).source ?? '';
    const earlier = pairs.get(name);
    if (earlier) {
      const message = `The key ${name} is repeated from line ${lineOf(earlier.key)}.`;
      throw refusal(message, 'Merge the two entries, or remove one.', lineOf(pair.key));
    }
    if (name.startsWith('\u00A0')) {
      throw refusal('This line is indented with no-break spaces.', 'Indent with plain spaces.', lineOf(pair.key));
    }
    pairs.set(name, pair);
  }
  return pairs;
}

/** Walks aliases as often as they are used, so it measures what they expand to. */
function isWithinLimits(data: unknown): boolean {
  let [values, characters] = [0, 0];
  const fits = (node: unknown, depth: number): boolean => {
    if (typeof node === 'string') characters += node.length;
    if (++values > limits.values || characters > limits.expandedCharacters || depth > limits.depth) return false;
    return (
      typeof node !== 'object' ||
      Object.entries(node ?? {}).every(([key, child]) => {
        characters += key.length;
        return fits(child, depth + 1);
      })
    );
  };
  return fits(data, 0);
}

function expand(document: Document): unknown {
  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: limits.aliases });
  } catch (error) {
    throw refusal(`${(error as Error).message}.`, 'Mend the anchors and aliases.');
  }
  if (isWithinLimits(data)) return data;
  throw refusal('The inventory expands to more values or text than Quietus reads.', 'Use fewer aliases.');
}

/** The data in a YAML text, and the line of each place in it. */
export function readYaml(source: string): { data: unknown; lineOf: (path: Path) => number } {
  const lines = new LineCounter();
  const document = compose(source, lines);
  const lineOfNode = (node: unknown): number => Math.max(1, lines.linePos((isNode(node) && node.range?.[0]) || 0).line);
  const keys: Keys = new Map();
  let references = 0;
  visit(document, (_, node) => {
    if (isAlias(node) || (isNode(node) && node.anchor)) references++;
    if (isMap(node)) keys.set(node, keysOf(node, lineOfNode));
    // A postcode of 01234 or a key above 2^53 must reach PostgreSQL as it was typed.
    if (isScalar(node) && typeof node.value === 'number' && String(node.value) !== node.source)
      node.value = node.source;
  });
  if (references > limits.aliases) {
    throw refusal(`The inventory has more than ${limits.aliases} anchors and aliases.`, 'Use lists of tables.');
  }
  function lineOf(path: Path): number {
    let [node, reached]: [unknown, unknown] = [document.contents, undefined];
    for (const key of path) {
      const pair = isMap(node) ? keys.get(node)?.get(String(key)) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      if (!isNode(pair?.key ?? node)) break;
      reached = pair?.key ?? node;
    }
    return lineOfNode(reached);
  }
  return { data: expand(document), lineOf };
}
