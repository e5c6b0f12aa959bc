import { expect, test } from '@jest/globals';
import { openControl } from '../../src/control/control.ts';
import { migrate } from '../../src/control/migrate.ts';
import { rotateSecret } from '../../src/control/owner.ts';
import { createControlDatabase } from '../support/control.ts';

const [first, second] = ['a'.repeat(32), 'b'.repeat(32)];

test('migrating again changes nothing, and only the service role may open the database', async () => {
  const { ownerUrl, serviceUrl, superuserUrl } = await createControlDatabase();
  await migrate({ ownerUrl, databaseUrl: serviceUrl });
  await using control = await openControl({ databaseUrl: serviceUrl, secret: first });
  expect(await control.models.Case.all()).toEqual([]);
  for (const databaseUrl of [ownerUrl, superuserUrl]) {
    await expect(openControl({ databaseUrl, secret: first })).rejects.toThrow('Connect as the service role');
  }
  await expect(migrate({ ownerUrl, databaseUrl: ownerUrl })).rejects.toThrow('other than the owner');
});

test('a rotation keeps ciphertexts and digests valid, and only the new secret starts a process', async () => {
  const { ownerUrl, serviceUrl: databaseUrl } = await createControlDatabase();
  await using before = await openControl({ databaseUrl, secret: first });
  await expect(openControl({ databaseUrl, secret: second })).rejects.toThrow('QUIETUS_SECRET does not open');
  await expect(rotateSecret(ownerUrl, second, first)).rejects.toThrow('QUIETUS_SECRET does not open');

  await rotateSecret(ownerUrl, first, second);
  await using after = await openControl({ databaseUrl, secret: second });
  expect(after.keys.open(before.keys.seal('kept'))).toBe('kept');
  expect(after.keys.digest('subject', '1')).toEqual(before.keys.digest('subject', '1'));
  await expect(openControl({ databaseUrl, secret: first })).rejects.toThrow('QUIETUS_SECRET does not open');
});
