/** What went wrong, in one word. Messages are left out, since they quote paths, keys and addresses. */
export function failureCode(error: unknown): string {
  if (!Error.isError(error)) return 'UnknownError';
  if ('code' in error && typeof error.code === 'string') return plainCode(error.code);
  return error.name === 'TypeError' && error.cause ? failureCode(error.cause) : plainCode(error.name);
}

/** A server chooses its codes, so only a single word is believed to be one. */
export function plainCode(code: string | undefined): string {
  return code !== undefined && /^\w{1,64}$/.test(code) ? code : 'UnknownError';
}
