export interface Item {
  readonly id: string;
  /** The contributor who was signed in when it was queued, who may not be the one signed in now. */
  readonly owner: string;
  readonly report: object;
}

/** What a phone keeps until it is online. An app would store `items` on disk. */
export class Outbox {
  items: Item[] = [];
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  add(owner: string, report: object): void {
    this.items.push({ id: crypto.randomUUID(), owner, report });
  }

  /** Sends items in order, and stops at the first that must wait. */
  async flush(): Promise<void> {
    for (let next = this.items[0]; next; next = this.items[0]) {
      const { id, owner } = next;
      const code = await this.#send(next);
      if (code === 'owner_erased') this.items = this.items.filter((item) => item.owner !== owner);
      else if (code === 'queued') this.items = this.items.filter((item) => item.id !== id);
      else return;
    }
  }

  /** The code in the body decides, not the status, so that a proxy's error page can never empty the outbox. */
  async #send(item: Item): Promise<string | undefined> {
    try {
      const response = await fetch(this.#url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(item),
        signal: AbortSignal.timeout(60_000),
      });
      return ((await response.json()) as { code?: string }).code;
    } catch {
      return undefined;
    }
  }
}
