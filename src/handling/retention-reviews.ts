import { refuseCaseAddresses } from '../cases/free-text.ts';
import type { Actor } from '../cases/services.ts';
import type { Control, Row } from '../control/control.ts';

export async function overdueRetentionReviews({ models }: Control): Promise<Row<'RetentionReview'>[]> {
  return await models.RetentionReview.where({ closedAt: null })
    .where((review) => review.dueAt.lt(new Date()))
    .orderBy((review) => review.dueAt.asc())
    .limit(200)
    .all();
}

export async function countOverdueRetentionReviews({ models }: Control): Promise<number> {
  const { count } = await models.RetentionReview.where({ closedAt: null })
    .where((review) => review.dueAt.lt(new Date()))
    .aggregate((reviews) => ({ count: reviews.count() }));
  return count;
}

export async function closeRetentionReview(
  control: Control,
  by: Actor,
  id: string,
  closing: { reason: string; reviewBy?: string },
): Promise<void> {
  const review = await control.models.RetentionReview.first({ id });
  if (review) await refuseCaseAddresses(control, review.caseId, [closing.reason]);
  await control.call('close_retention_review', { ...by, review: id, ...closing });
}
