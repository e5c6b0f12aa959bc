/** Lists show a case by the first one or two groups of its ID. */
export const isShortId = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4})?$/i.test(text);
