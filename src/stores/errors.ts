/** A store cannot be reached now. The message names the store and a code, never a key, a row or an address. */
export class StoreUnavailable extends Error {
  override readonly name = 'StoreUnavailable';
  readonly store: string;

  constructor(store: string, cause: string) {
    super(`The store ${store} is unavailable: ${cause}.`);
    this.store = store;
  }
}

/** Objects that may still exist. `keys` is personal data, so it stays out of the message. */
export class ObjectsUncertain extends Error {
  override readonly name = 'ObjectsUncertain';
  readonly store: string;
  readonly reason: string;
  readonly #keys: readonly string[];

  constructor(store: string, keys: readonly string[], cause: string) {
    super(`${keys.length} object(s) in the store ${store} could not be confirmed as deleted: ${cause}.`);
    this.store = store;
    this.reason = cause;
    this.#keys = keys;
  }

  get keys(): readonly string[] {
    return this.#keys;
  }
}
