import { z } from 'zod';

/** GET /v1/description */
export const description = z.object({
  inventoryChecksum: z.string(),
  sections: z.array(z.object({ heading: z.string(), items: z.array(z.string()) })),
  text: z.string().describe('The sections as plain text'),
});

export type Description = z.infer<typeof description>;
