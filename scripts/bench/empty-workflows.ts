export { erasureCase } from '../../workflows/index.ts';

export async function empty(): Promise<void> {}
