export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // Node strips the types itself.
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironment: '<rootDir>/test/environment.js',
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.ts',
  testTimeout: 120_000,
  coverageProvider: 'v8',
};
