import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Principal } from '../auth/authenticate.ts';
import type { Services } from '../cases/services.ts';
import type { Changes } from '../control/changes.ts';
import type { ApiSettings } from '../settings.ts';
import type { Dispatcher } from '../temporal/dispatcher.ts';

export interface Context extends Services {
  readonly changes: Changes;
  readonly dispatcher: Dispatcher;
  readonly settings: ApiSettings;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

declare module 'fastify' {
  interface FastifyRequest {
    principal: Principal;
  }
  interface FastifyContextConfig {
    /** Who gets past the door. By default, staff who signed in with a second factor. */
    access?: 'key_or_staff' | 'anyone_signed_in';
  }
}
