import { z } from 'zod';

const name = z.string().regex(/^[A-Za-z][\w-]{0,62}$/, 'Use letters, digits, _ and -, and begin with a letter');
const identifierName = z.string().regex(/^[A-Za-z]\w{0,62}$/, 'Use letters, digits and _, and begin with a letter');
const text = z.string().trim().min(1, 'Must not be empty');
const catalogName = z.string().min(1, 'Must not be empty');
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, not its value');
const sql = z.strictObject({ sql: text }).describe('A trusted SQL expression');
const tables = z.union([catalogName, z.array(catalogName).min(1)]).describe('name, schema.name, or a list of them');
const match = z
  .record(catalogName, text)
  .describe('Column, or path into a JSON column, to identifier or parent.COLUMN');
const where = text.describe('A trusted SQL condition. :name binds the values of an identifier');
const duration = z
  .string()
  .regex(
    /^[1-9]\d{0,4} (minute|hour|day|week|month|year)s?$/,
    'Write a number and a unit, such as "24 hours" or "180 days"',
  );

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const value = z.union(
  [
    z.null(),
    scalar,
    z.strictObject({
      placeholder: z.string().refine((form) => form.split('{}').length === 2, 'Must hold {} exactly once'),
    }),
    sql,
    z.array(scalar),
    z.strictObject({}),
  ],
  'Write a literal, null, { placeholder: "text {}" } or { sql: EXPRESSION }',
);
const set = z.record(catalogName, value).describe('Column to new value');

const template = z.union([catalogName, sql]);
const objects = z
  .array(z.strictObject({ store: name, key: template.optional(), prefix: template.optional() }))
  .describe('Bytes to purge before the row changes: a key or a prefix, with {column} filled from the row');

const rule = z
  .strictObject({
    table: tables,
    store: name.optional(),
    match: match.optional(),
    where: where.optional(),
    action: z.enum(['delete', 'redact', 'unlink', 'retain', 'refresh', 'block', 'undecided']),
    set: set.optional(),
    keep: z.array(catalogName).optional().describe('The columns that may stay as they are'),
    basis: text.optional().describe('Why rows are retained, or why they block the case'),
    revoke: z.boolean().optional().describe('Run before the request is acknowledged'),
    optional: z.boolean().optional().describe('The table may not exist'),
    recompute: z.array(z.strictObject({ table: catalogName, match, set })).optional(),
    objects: objects.optional(),
    get children(): z.ZodOptional<z.ZodArray<typeof rule>> {
      return z.array(rule).optional();
    },
  })
  .meta({ id: 'rule' });

const retentionRule = z.strictObject({
  table: tables,
  store: name.optional(),
  after: z.union([catalogName, sql]).describe('The moment from which age is counted'),
  maxAge: duration,
  where: where.optional(),
  set: set.optional(),
  optional: z.boolean().optional(),
  objects: objects.optional(),
  children: z.array(rule).optional(),
});

const identifier = z.strictObject({
  kind: z.enum(['id', 'email', 'handle']),
  table: catalogName,
  store: name.optional(),
  column: catalogName.optional(),
  sql: text.optional(),
  match: match.optional(),
  where: where.optional(),
  optional: z.boolean().optional(),
});

const store = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('postgres'), env: variable }),
  z.strictObject({ type: z.literal('objects'), env: variable }),
  z.strictObject({
    type: z.literal('http'),
    env: variable,
    secretEnv: variable
      .optional()
      .describe('The variable with the signing secret. By default, env followed by _SECRET'),
  }),
]);

export const handlingDomains = [
  'financial_history',
  'immutable_evidence',
  'shared_records',
  'identities',
  'notifications',
  'backups_external',
  'unclassified_storage',
] as const;

const handlingDefaults = z.strictObject({
  systemScope: text.optional(),
  policyRef: text.optional(),
  reviewAfter: duration.optional(),
});

export const inventoryFormat = z.strictObject({
  version: z.literal(1),
  stores: z.record(name, store).optional(),
  subject: z.strictObject({
    table: catalogName,
    store: name.optional(),
    key: catalogName,
    witness: z.array(catalogName).optional().describe('Columns that tell this account from a later one with its key'),
  }),
  identifiers: z.record(identifierName, identifier).optional(),
  scopes: z.record(name, z.strictObject({ description: text.optional(), rules: z.array(rule).min(1) })),
  retention: z.array(retentionRule).optional(),
  ignore: z.record(catalogName, text).optional().describe('table, table.column or schema.*, to the reason'),
  outside: z.array(text).optional().describe('What Quietus cannot reach, in plain words'),
  handling: z.partialRecord(z.enum(handlingDomains), handlingDefaults).optional(),
  backups: z.strictObject({ maxAge: duration }).optional(),
});

export type InventoryFile = z.infer<typeof inventoryFormat>;
export type RuleEntry = z.infer<typeof rule>;
export type RetentionEntry = z.infer<typeof retentionRule>;
export type IdentifierEntry = z.infer<typeof identifier>;
export type StoreEntry = z.infer<typeof store>;
export type ValueEntry = z.infer<typeof value>;

/** A place in the file, as keys and list positions from its root. */
export type Path = readonly (string | number)[];

export interface Inventory extends InventoryFile {
  /** With `app`, whether the file names it or not. */
  readonly stores: Record<string, StoreEntry>;
  /** SHA-256 of the meaning, in hex. */
  readonly checksum: string;
  readonly source: string;
  readonly lineOf: (path: Path) => number;
}
