export type Edges<Node> = ReadonlyMap<Node, readonly Node[]>;

/** For each node, the nodes that it both reaches and is reached by, itself included. Tarjan's algorithm. */
export function cyclesOf<Node>(nodes: readonly Node[], edges: Edges<Node>): Map<Node, Node[]> {
  const components = new Map<Node, Node[]>();
  const depths = new Map<Node, number>();
  const stack: Node[] = [];
  const visit = (node: Node): number => {
    if (components.has(node)) return Infinity;
    if (depths.has(node)) return depths.get(node)!;
    const depth = stack.push(node) - 1;
    depths.set(node, depth);
    const lowest = Math.min(depth, ...(edges.get(node) ?? []).map(visit));
    if (lowest < depth) return lowest;
    const component = stack.splice(depth);
    for (const member of component) components.set(member, component);
    return Infinity;
  };
  for (const node of nodes) visit(node);
  return components;
}

/** The nodes given, and all that they reach. */
export function reachable<Node>(from: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const found = new Set(from);
  for (const node of found) for (const other of next(node)) found.add(other);
  return found;
}

/** Each node after those that it waits for. Among the ready ones, it takes one `akin` to the last, else the first. */
export function inOrder<Node>(
  nodes: readonly Node[],
  waitsFor: (node: Node) => readonly Node[],
  akin: (a: Node, b: Node) => boolean = () => false,
): Node[] {
  const waiting = new Set(nodes);
  const ordered: Node[] = [];
  while (waiting.size > 0) {
    const ready = [...waiting].filter((node) => waitsFor(node).every((other) => other === node || !waiting.has(other)));
    const last = ordered.at(-1);
    const next = ready.find((node) => last !== undefined && akin(last, node)) ?? ready[0] ?? [...waiting][0]!;
    waiting.delete(next);
    ordered.push(next);
  }
  return ordered;
}
