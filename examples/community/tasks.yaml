# The seven tasks of a proposal, for `quietus cases propose --tasks`. The references and digests are made up.
- &task
  domain: financial_history
  systemScope: The demo takes no payments
  policyRef: policies/erasure
  evidenceRef: tickets/demo
  evidenceSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  outcome: documented_erasure
- { <<: *task, domain: immutable_evidence, systemScope: Audit tables, outcome: documented_retention, reviewBy: "2099-01-01T00:00:00Z" }
- { <<: *task, domain: shared_records, systemScope: Support mailbox }
- { <<: *task, domain: identities, systemScope: Sign-in providers }
- { <<: *task, domain: notifications, systemScope: Push notifications }
- { <<: *task, domain: backups_external, systemScope: Database backups }
- { <<: *task, domain: unclassified_storage, systemScope: Shared drives }
