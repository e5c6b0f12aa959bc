import { execFile } from 'node:child_process';
import { packagePath } from '../../src/package-root.ts';

export const main = packagePath('src/cli/main.ts');

/** This process's variables, less any that would point a command at a real deployment. */
export const commandEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TEMPORAL_|QUIETUS_(URL|TOKEN|SECRET|OIDC|AAL2))|DATABASE_URL/.test(name),
  ),
);

export function quietus(
  env: object,
  ...args: string[]
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [main, ...args],
      { env: { ...commandEnv, ...env }, timeout: 30_000, killSignal: 'SIGKILL' },
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}
