import type { Table } from '../../stores/postgres/catalog.ts';
import type { Operation } from './operations.ts';

/**
 * The partition, if a statement that names it does exactly what one that names its table would. Through the table,
 * PostgreSQL looks up every row address in every partition.
 */
export function directPartition(
  { kind, rule, siblings }: Operation,
  oid: number,
  inventory: string,
): Table | undefined {
  const { table } = rule;
  const partition = table.descendants.find((descendant) => descendant.oid === oid);
  if (table.kind !== 'partitioned' || table.hasTriggers || partition?.kind !== 'table') return undefined;
  // An alias can stand for `events`, but not for `public.events`.
  const isQualified = new RegExp(String.raw`\.[\s\\"]*${RegExp.escape(table.name)}[\s\\"]*\.`, 'i').test(inventory);
  const keys = [table, ...table.descendants].map(({ partitionKey }) => partitionKey).join();
  const mayMove = siblings.some(({ assignments }) => assignments.some(({ column }) => keys.includes(column.name)));
  const { canUseSchema, canSelect, canDelete, columns, hidesRows } = partition;
  const isAllowed = canUseSchema && canSelect && canDelete && columns.values().every(({ canUpdate }) => canUpdate);
  return isAllowed && !hidesRows && !isQualified && (kind === 'delete' || !mayMove) ? partition : undefined;
}
