version: 1

stores:
  app: { type: postgres, env: APP_DATABASE_URL }
  media: { type: objects, env: MEDIA_URL }

subject: { table: accounts, key: id, witness: [created_at] }

identifiers:
  contributor:
    kind: id
    table: account_contributor_bindings
    column: contributor_id
    match: { account_id: subject }
  # Anyone can type someone else's address, so only a verified one stands for the person.
  email:
    kind: email
    table: account_addresses
    column: address
    match: { account_id: subject }
    where: verified

scopes:
  account:
    description: Your account, your addresses and every way to sign in
    rules:
      - { table: [sessions, account_provider_links], match: { account_id: subject }, action: delete, revoke: true }
      - { table: code_verifiers, match: { address: email }, action: delete, revoke: true }
      - table: account_key_credentials
        match: { account_id: subject }
        action: redact
        revoke: true
        set: { unsalted_lookup: null, salt: null, salted_verifier: null }
        keep: [issued_at]
      - { table: [account_addresses, account_contributor_bindings], match: { account_id: subject }, action: delete }
      - table: accounts
        match: { id: subject }
        action: redact
        set: { status: deleted, alias: { placeholder: "former-{}" }, home_postcode: null }
        keep: [created_at]
      - table: [account_binding_audit, account_link_audit, account_recovery_audit]
        match: { account_id: subject }
        action: retain
        basis: Needed to investigate account takeovers

  identity:
    description: The keys with which your devices prove who they are
    rules:
      - table: contributor_device_keys
        match: { contributor_id: contributor }
        action: delete
        revoke: true
        children:
          - { table: contributor_challenges, match: { device_key_id: parent.id }, action: delete }
      - { table: contributor_nonces, match: { contributor_id: contributor }, action: delete }

  social:
    description: Your comments, replies, ratings and votes
    rules:
      # Deleting a comment would take other people's replies and votes with it.
      - table: feedback_comments
        match: { contributor_id: contributor }
        action: unlink
        set: { alias: { placeholder: "former-{}" }, body: null, tombstoned: true }
        keep: [station_id, upvotes, votes, created_at]
      - table: feedback_replies
        match: { contributor_id: contributor }
        action: unlink
        set: { alias: { placeholder: "former-{}" }, body: null, tombstoned: true }
        keep: [comment_id, created_at]
      - table: ratings
        match: { contributor_id: contributor }
        action: unlink
        set: { stars: null, tombstoned: true }
        keep: [station_id]
        recompute:
          - table: rating_statistics
            match: { station_id: parent.station_id }
            set:
              rating_count:
                sql: (select count(r.stars) from ratings r where r.station_id = rating_statistics.station_id)
              star_total:
                sql: (select coalesce(sum(r.stars), 0) from ratings r where r.station_id = rating_statistics.station_id)
      - table: feedback_votes
        match: { contributor_id: contributor }
        action: delete
        recompute:
          - table: feedback_comments
            match: { id: parent.comment_id }
            set:
              upvotes:
                sql: (select count(*) from feedback_votes v where v.comment_id = feedback_comments.id and v.up)
              votes:
                sql: (select count(*) from feedback_votes v where v.comment_id = feedback_comments.id)

  community:
    description: The prices that you reported, confirmed, disputed or found helpful, and your part in moderation
    rules:
      - table: [observations, confirmations, disputes]
        match: { contributor_id: contributor }
        action: unlink
        set: { contributor_id: { placeholder: "anon-{}" } }
        recompute:
          - table: prices
            match: { station_id: parent.station_id, product: parent.product }
            set:
              backers: { sql: "price_backers(prices.station_id, prices.product)" }
              challengers: { sql: "price_challengers(prices.station_id, prices.product)" }
      - table: helpfulness_votes
        match: { contributor_id: contributor }
        action: delete
        recompute:
          - table: observations
            match: { id: parent.observation_id }
            set:
              helpful_votes:
                sql: (select count(*) from helpfulness_votes v where v.observation_id = observations.id)
      - table: moderation_cases
        match: { reporter_contributor_id: contributor }
        action: unlink
        set: { report: null }
        keep: [observation_id, actor_account_id, action, decided_at]
      - table: moderation_cases
        match: { actor_account_id: subject }
        action: retain
        basis: Moderators stay accountable for what they decided

  media:
    description: The photos that you sent, and whatever was made from them
    rules:
      - table: evidence_sessions
        match: { contributor_id: contributor }
        action: delete
        children:
          - table: evidence_objects
            match: { session_id: parent.id }
            action: delete
            objects:
              - { store: media, key: "final/{storage_key}" }
              - { store: media, prefix: "quarantine/{id}/" }
            children:
              - table: evidence_copies
                match: { object_id: parent.id }
                action: delete
                objects:
                  - { store: media, key: "copies/{storage_key}" }
      - table: trust.duplicate_signal_hashes
        match: { contributor_id: contributor }
        action: retain
        basis: Needed to notice the same photo being sent twice
      - table: training_consents
        match: { contributor_id: contributor }
        action: redact
        set: { status: withdrawn }
        keep: [granted_at]
      - table: training_derivatives
        match: { contributor_id: contributor }
        action: delete
        objects:
          - { store: media, key: "training/{storage_key}" }

  queue:
    description: Work that was waiting to be done for you
    rules:
      - table: jobs
        match: { payload.owner.account_id: subject }
        action: delete
        children:
          - { table: job_deduplication_keys, match: { job_id: parent.id }, action: delete }
      - table: jobs
        match: { payload.owner.contributor_id: contributor }
        action: delete
        children:
          - { table: job_deduplication_keys, match: { job_id: parent.id }, action: delete }

  exports:
    description: The archives of your data that you asked for
    rules:
      - table: export_ledger
        match: { account_id: subject }
        action: redact
        set: { archive_key: null }
        keep: [requested_at]
        objects:
          - { store: media, key: "exports/{archive_key}" }

retention:
  - { table: [code_verifiers, contributor_challenges, contributor_nonces], after: expires_at, maxAge: 24 hours }
  - { table: sessions, after: absolute_expires_at, maxAge: 7 days }
  - { table: [account_binding_audit, account_link_audit, account_recovery_audit], after: created_at, maxAge: 180 days }
  - table: evidence_copies
    after: first_received_at
    maxAge: 24 hours
    objects:
      - { store: media, key: "copies/{storage_key}" }
  - { table: trust.duplicate_signal_hashes, after: created_at, maxAge: 90 days }

ignore:
  stations: A public list of filling stations
  prices: Totals for each station and product, which name nobody
  rating_statistics: Totals for each station, which name nobody

outside:
  - Backups that your phone makes of the app, and transfers to a new phone
  - Photos and sign-in settings that the app keeps on your phone
  - Reports that your phone has not sent yet. The server refuses them, and the app then discards them

handling:
  financial_history:
    systemScope: The app takes no payments and makes no payouts
    policyRef: policies/finance
    reviewAfter: 1 year
  immutable_evidence:
    systemScope: Account audit trails, the export ledger and the deletion ledger
    policyRef: policies/audit
    reviewAfter: 180 days
  shared_records:
    systemScope: Moderation cases and support conversations
    policyRef: policies/moderation
    reviewAfter: 1 year
  identities:
    systemScope: The account at the linked sign-in provider
    policyRef: policies/identity
    reviewAfter: 30 days
  notifications:
    systemScope: The mail service that sends codes and digests
    policyRef: policies/mail
    reviewAfter: 30 days
  backups_external:
    systemScope: Nightly backups of the database and the media store
    policyRef: policies/backups
    reviewAfter: 35 days
  unclassified_storage:
    systemScope: Server logs and staff file shares
    policyRef: policies/storage
    reviewAfter: 90 days

backups: { maxAge: 35 days }
