# yaml-language-server: $schema=../../schema/inventory.schema.json
# The inventory that docs/adopting.md arrives at.
version: 1

stores:
  app: { type: postgres, env: APP_DATABASE_URL }
  media: { type: objects, env: MEDIA_URL }

subject: { table: customers, key: id, witness: [created_at] }

identifiers:
  email: { kind: email, table: customers, column: email, match: { id: subject } }

scopes:
  account:
    description: Your account and sign-in details
    rules:
      # The row stays, since invoices refer to it.
      - table: customers
        match: { id: subject }
        action: redact
        set: { email: { placeholder: "{}@erased.invalid" }, full_name: erased, password_hash: erased }
        keep: [referred_by, created_at]
      - { table: sessions, match: { customer_id: subject }, action: delete, revoke: true }
  activity:
    description: What you did and wrote
    rules:
      - { table: deliveries, match: { target: email }, action: delete }
      - { table: newsletter_signups, match: { email: email }, action: delete }
      - table: reviews
        match: { customer_id: subject }
        action: delete
        objects: [{ store: media, key: "reviews/{photo_key}" }]
      - { table: wishlist_items, match: { customer_id: subject }, action: delete }
  records:
    description: Records that we must keep
    rules:
      - table: invoices
        match: { customer_id: subject }
        action: retain
        basis: Tax law requires invoices for ten years
        set: { courier_phone: null }
        keep: [issued_at, billing_name, billing_address]
        children:
          - table: invoice_lines
            match: { invoice_id: parent.id }
            action: retain
            basis: Accounting records
            keep: [amount_cents]
  other:
    description: Other places that mention you
    rules:
      - table: customers
        match: { referred_by: subject }
        action: unlink
        keep: [email, full_name, password_hash, created_at]

retention:
  - table: invoices
    after: issued_at
    maxAge: 10 years
    children: [{ table: invoice_lines, match: { invoice_id: parent.id }, action: delete }]

outside:
  - The courier's own delivery records

ignore:
  products: No column refers to a subject or looks personal
