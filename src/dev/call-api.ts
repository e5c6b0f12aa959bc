/** A GET, or with a body, a POST. A refusal throws. */
export type Call = <Answer>(path: string, body?: object) => Promise<Answer>;

export class Refused extends Error {
  readonly status: number;

  constructor(path: string, status: number, body: string) {
    super(`${path} answered ${status}: ${body}`);
    this.status = status;
  }
}

export function callAs(url: string, credential: string | undefined): Call {
  const headers = { authorization: `Bearer ${credential}`, 'content-type': 'application/json' };
  return async <Answer>(path: string, body?: object) => {
    const response = await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
    if (!response.ok) throw new Refused(path, response.status, await response.text());
    return (await response.json()) as Answer;
  };
}
