import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { countCases } from '../cases/list-cases.ts';
import type { Services } from '../cases/services.ts';
import { countOverdueRetentionReviews } from '../handling/retention-reviews.ts';
import { ledgerStatus } from '../ledger/status.ts';
import { targetsWithBacklogs } from '../webhooks/targets.ts';

const ofProcess = new Registry();
collectDefaultMetrics({ register: ofProcess });

export const requestSeconds = new Histogram({
  name: 'quietus_request_seconds',
  help: "The API's time to answer",
  labelNames: ['method', 'route', 'status'],
  buckets: [0.01, 0.05, 0.25, 1, 5, 15],
  registers: [ofProcess],
});

export const activitySeconds = new Histogram({
  name: 'quietus_activity_seconds',
  help: "The time of each of a worker's attempts at an activity",
  labelNames: ['activity', 'outcome'],
  buckets: [0.05, 0.25, 1, 10, 60, 600],
  registers: [ofProcess],
});

type Sample = readonly [value: number, labels?: Record<string, string>];

/** Read afresh for each scrape, so every process reports the same, and none reports what is no longer true. */
async function ofDeployment(services: Services): Promise<Registry> {
  const { control } = services;
  const [cases, ledger, webhooks, overdue] = await Promise.all([
    countCases(control),
    ledgerStatus(services),
    targetsWithBacklogs(control),
    countOverdueRetentionReviews(control),
  ]);
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: readonly Sample[]): void => {
    if (samples.length === 0) return;
    const labelNames = Object.keys(samples[0]![1] ?? {});
    const metric = new Gauge({ name: `quietus_${name}`, help, labelNames, registers: [registry] });
    for (const [value, labels = {}] of samples) metric.set(labels, value);
  };
  const storesThat = (wanted: string): Sample[] =>
    ledger.stores.map(({ name, state }) => [Number(state === wanted), { store: name }]);
  const seconds = (ms: number | null): Sample[] => (ms === null ? [] : [[ms / 1000]]);

  gauge(
    'open_cases',
    'Open cases, by status and by the time left to their deadline',
    cases.open.map(({ status, timeLeft, count }) => [count, { status, time_left: timeLeft }]),
  );
  gauge('store_needs_replay', "Whether a store's journal is behind the ledger", storesThat('needs_replay'));
  gauge('store_unavailable', 'Whether a PostgreSQL store does not answer', storesThat('unavailable'));
  gauge('control_restored', 'Whether a restore of the control database awaits its acknowledgement', [
    [Number(ledger.controlRestore !== null)],
  ]);
  gauge('last_sweep_timestamp_seconds', 'When a sweep last ran every rule', seconds(Number(ledger.lastSweepAt)));
  gauge('sweep_interval_seconds', 'How often sweeps must run', seconds(ledger.sweepIntervalMs));
  gauge('overdue_retention_reviews', 'Retentions whose review date has passed', [[overdue]]);
  gauge(
    'webhook_deliveries',
    'Deliveries that have not succeeded',
    (['waiting', 'failing', 'abandoned'] as const).map((state) => [
      webhooks.reduce((sum, target) => sum + target[state], 0),
      { state },
    ]),
  );
  return registry;
}

/** In Prometheus's text format. */
export async function readMetrics(services: Services): Promise<string> {
  return Registry.merge([await ofDeployment(services), ofProcess]).metrics();
}
