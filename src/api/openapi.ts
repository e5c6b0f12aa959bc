import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { about } from '../about.ts';
import type { App } from './context.ts';
import { problem } from './schemas/common.ts';

/** Serves the reference page at /docs, and the OpenAPI document at /docs/json. Call it before adding routes. */
export async function serveReference(app: App): Promise<void> {
  const failure = { description: 'A problem', content: { 'application/problem+json': { schema: problem } } };
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Quietus', version: about.version, description: about.description },
      components: {
        securitySchemes: { bearer: { type: 'http', scheme: 'bearer', description: 'An API key or a staff token' } },
      },
      security: [{ bearer: [] }],
    },
    transform: (route) =>
      jsonSchemaTransform({
        ...route,
        schema: { ...route.schema, response: { ...(route.schema?.response as object), default: failure } },
      }),
    transformObject: jsonSchemaTransformObject,
  });
  await app.register(swaggerUi, { routePrefix: '/docs', staticCSP: true });
}
