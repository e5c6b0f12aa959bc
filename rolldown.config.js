// `quietus check` runs on every commit of an application, and loading its 280 modules one by one took a third of its time.
export default {
  input: 'src/cli/check.ts',
  platform: 'node',
  external: ['@aws-sdk/client-s3', 'pg-native'],
  logLevel: 'warn',
  output: { file: 'dist/src/cli/check.js' },
};
