import type { Control } from '../control/control.ts';
import type { Stores } from '../stores/stores.ts';

export interface Services {
  readonly control: Control;
  readonly stores: Stores;
}

/** A staff member, as the request's authentication showed them. The commands check both fields. */
export interface Actor {
  readonly actor: string;
  readonly assurance: 'aal1' | 'aal2';
}

export type Caller = Actor | { readonly apiKey: string };
