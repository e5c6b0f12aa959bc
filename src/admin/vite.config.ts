import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  base: '/admin/',
  plugins: [react()],
  logLevel: 'warn',
  // One bundle, cached for good: staff load it once and then never wait between pages.
  build: { outDir: '../../dist/admin', emptyOutDir: true, chunkSizeWarningLimit: 1000 },
});
