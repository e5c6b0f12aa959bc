import type { Description } from '../api/schemas/description.ts';
import { request } from './client.ts';
import { print, type Output } from './output.ts';

export async function describe(output: Output): Promise<void> {
  const description = await request<Description>('anyone', '/v1/description');
  print(output, description, description.text);
}
