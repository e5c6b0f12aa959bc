/** Each is far above what an inventory of a thousand tables needs. */
export const limits = {
  bytes: 2 * 2 ** 20,
  depth: 40,
  aliases: 10_000,
  /** Once aliases are expanded. */
  values: 500_000,
  expandedCharacters: 8 * 2 ** 20,
  /** Once lists of tables are unfolded. */
  rules: 20_000,
  identifiers: 200,
} as const;
