import type { Row } from '../../control/control.ts';
import type { Keyring } from '../../control/keyring.ts';
import type { Hold } from '../schemas/holds.ts';
import { iso, type Names } from './common.ts';

export function holdView(keys: Keyring, hold: Row<'Hold'>, names: Names): Hold {
  return {
    id: hold.id,
    kind: hold.kind,
    subject: keys.open(hold.sealedSubject),
    reason: keys.open(hold.sealedReason),
    placedBy: names(hold.placedBy),
    placedAt: iso(hold.placedAt),
    acknowledgedAt: iso(hold.acknowledgedAt),
    liftedAt: iso(hold.liftedAt),
  };
}
