import { randomBytes } from 'node:crypto';
import type { Actor } from '../cases/services.ts';
import type { Control } from '../control/control.ts';
import { Refusal } from '../control/refusal.ts';
import { endpointUrl } from '../stores/objects/signed-calls.ts';

export interface Target {
  readonly id: string;
  readonly url: string;
  readonly secret: string;
  readonly createdAt: Date;
}

export interface Backlog {
  readonly waiting: number;
  readonly failing: number;
  readonly abandoned: number;
  readonly lastFailure: string | null;
  readonly lastFailedAt: string | null;
}

const noBacklog: Backlog = { waiting: 0, failing: 0, abandoned: 0, lastFailure: null, lastFailedAt: null };

export async function addTarget(
  { call, keys }: Control,
  by: Actor,
  url: string,
): Promise<Pick<Target, 'id' | 'secret'>> {
  if (!endpointUrl(url)) {
    throw new Refusal('invalid_request', { detail: 'url: Give an http or https URL with no credentials in it.' });
  }
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  return { id: await call('add_webhook_target', { ...by, sealedEndpoint: keys.seal({ url, secret }) }), secret };
}

export async function liveTargets({ models, keys }: Control): Promise<Target[]> {
  const rows = await models.WebhookTarget.where({ removedAt: null })
    .orderBy((target) => target.createdAt.asc())
    .all();
  return rows.map(({ id, createdAt, sealedEndpoint }) => ({
    id,
    createdAt,
    ...keys.open<Pick<Target, 'url' | 'secret'>>(sealedEndpoint),
  }));
}

export async function targetsWithBacklogs(control: Control): Promise<(Omit<Target, 'secret'> & Backlog)[]> {
  const backlogs = await control.call<Record<string, Backlog>>('webhook_backlogs');
  return (await liveTargets(control)).map(({ id, url, createdAt }) => ({
    id,
    url,
    createdAt,
    ...(backlogs[id] ?? noBacklog),
  }));
}
