/** A GET, or with a body, a POST. A refusal throws. */
export type Call = <Answer>(path: string, body?: object) => Promise<Answer>;

export function callAs(url: string, credential: string | undefined): Call {
  const headers = { authorization: `Bearer ${credential}`, 'content-type': 'application/json' };
  return async <Answer>(path: string, body?: object) => {
    const response = await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Answer;
  };
}
