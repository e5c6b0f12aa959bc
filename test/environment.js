import { TestEnvironment } from 'jest-environment-node';

/** Jest gives each file its own `Error`, so what Node's modules throw would fail `instanceof Error` there. */
export default class SharedErrorsEnvironment extends TestEnvironment {
  async setup() {
    await super.setup();
    const sandboxError = this.global.Error;
    Object.defineProperty(sandboxError, Symbol.hasInstance, {
      value(candidate) {
        if (this === sandboxError && candidate instanceof Error) return true;
        return Object.prototype.isPrototypeOf.call(this.prototype, candidate);
      },
    });
  }
}
