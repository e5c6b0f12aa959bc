export default async function globalTeardown() {
  await globalThis.quietusTestServers.disposeAsync();
}
