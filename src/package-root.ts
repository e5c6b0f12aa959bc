import { fileURLToPath } from 'node:url';

/** The path of a file that the package ships. It is the same whether the code runs from the source or from dist/. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(relative, import.meta.resolve('quietus/package.json')));
}
