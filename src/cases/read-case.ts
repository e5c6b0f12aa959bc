import type { Control, Row } from '../control/control.ts';
import { prepared } from '../control/prepared.ts';
import { Refusal } from '../control/refusal.ts';

export type Case = Row<'Case'> & { executions: Row<'Execution'>[]; rulings: Row<'Ruling'>[] };

const caseById = prepared(({ prisma, models }) =>
  prisma.prepare({ id: 'pg/uuid@1' }, ({ id }) =>
    models.Case.include('executions', (executions) => executions.orderBy((row) => row.number.asc()))
      .include('rulings', (rulings) => rulings.orderBy((row) => row.proposedAt.asc()))
      .prepared.first({ id }),
  ),
);

export async function getCase(control: Control, id: string): Promise<Case> {
  const found = await caseById(control, { id });
  if (!found) throw new Refusal('case_not_found');
  return found;
}

export async function eventsOf({ models }: Control, caseId: string): Promise<Row<'CaseEvent'>[]> {
  const newest = await models.CaseEvent.where({ caseId })
    .orderBy((event) => event.id.desc())
    .limit(500)
    .all();
  return newest.toReversed();
}
