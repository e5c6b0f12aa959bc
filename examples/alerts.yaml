# Prometheus alerting rules. Every process reports the same figures for the deployment, so each rule takes one of them.
groups:
  - name: quietus
    rules:
      - alert: ErasureDeadlineAtRisk
        expr: sum(max by (status, time_left) (quietus_open_cases{time_left=~"overdue|under_3_days"})) > 0
        annotations:
          summary: '{{ $value }} case(s) are due within three days, or overdue. Open the queue.'
      - alert: ErasureBlocked
        expr: sum(max by (time_left) (quietus_open_cases{status="blocked"})) > 0
        for: 30m
        annotations:
          summary: '{{ $value }} case(s) are blocked or held. Each names its remedy.'
      - alert: RetentionSweepLate
        expr: time() - max(quietus_last_sweep_timestamp_seconds) > 2 * max(quietus_sweep_interval_seconds)
        for: 15m
        annotations:
          summary: Rows may be outliving their retention. Run `quietus sweep --wait` to see why.
      - alert: StoreRestored
        expr: max by (store) (quietus_store_needs_replay) > 0
        for: 1m
        annotations:
          summary: 'Erased people may be back in {{ $labels.store }}. Run `quietus replay --wait`.'
      - alert: ControlDatabaseRestored
        expr: max(quietus_control_restored) > 0
        annotations:
          summary: All erasing has stopped. Run `quietus ledger` for the next step.
      - alert: QuietusSilent
        expr: absent(quietus_control_restored)
        for: 5m
        annotations:
          summary: No process reports metrics, so the other alerts cannot fire. Run `quietus doctor`.
