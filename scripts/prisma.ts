// Prisma's ORM commands, without the deployment tooling that the `prisma` package brings.
import { runOrmBin } from '@prisma/orm-toolchain/cli';

process.env['DO_NOT_TRACK'] = '1';
process.env['PRISMA_DISABLE_TELEMETRY'] = '1';
await runOrmBin();
