interface Proposal {
  readonly by: string;
  readonly revision: number;
  readonly hasUnknown: boolean;
  final?: { by: string; decision: string };
}

/** The rules of one verified case, stated apart from the SQL. Each method gives the outcome that it expects. */
export class CaseModel {
  stage = 'awaiting_review';
  /** Counts changes from the start, whatever the database's own number was then. */
  revision = 0;
  holds = 0;
  assignee?: string;
  pending?: string;
  /** Whether the stores hold rows of the subject again. */
  recreated = false;
  readonly revoked = new Set<string>();
  readonly proposals = new Map<string, Proposal>();

  get status() {
    return this.stage !== 'completed' && this.holds > 0 ? 'blocked' : this.stage;
  }

  #moveTo(stage: string, outcome: string) {
    this.stage = stage;
    this.revision++;
    return outcome;
  }

  claim(by: string) {
    if (this.revoked.has(by)) return 'not_permitted';
    if (this.stage === 'completed') return 'case_closed';
    if (this.assignee !== by) this.revision++;
    this.assignee = by;
    return 'done';
  }

  changeHolds(by: number) {
    this.holds += by;
    if (this.stage !== 'completed') this.revision++;
    return 'done';
  }

  /** Approves the new plan, and runs it to its end. */
  eraseAgain(by: string) {
    if (this.revoked.has(by)) return 'not_permitted';
    if (this.stage === 'completed') return 'case_closed';
    if (this.holds > 0) return 'on_hold';
    if (this.stage !== 'awaiting_approval') return 'wrong_status';
    if (by === this.assignee) return 'second_person_required';
    this.recreated = false;
    this.pending = undefined;
    this.#moveTo('erasing', 'done');
    return this.#moveTo('awaiting_review', 'done');
  }

  propose(id: string, proposal: Proposal) {
    const earlier = this.proposals.get(id);
    if (this.revoked.has(proposal.by)) return 'not_permitted';
    if (earlier) return earlier.hasUnknown === proposal.hasUnknown ? 'repeated' : 'id_reused';
    if (this.stage === 'completed') return 'case_closed';
    if (this.holds > 0) return 'on_hold';
    if (this.stage !== 'awaiting_review') return 'not_awaiting_review';
    if (this.assignee !== proposal.by) return 'not_assigned';
    if (proposal.revision !== this.revision) return 'stale_revision';
    if (this.recreated) return this.#moveTo('awaiting_approval', 'records_recreated');
    this.proposals.set(id, proposal);
    this.pending = id;
    return 'created';
  }

  review(id: string, by: string, decision: string) {
    const proposal = this.proposals.get(id)!;
    const outcome = decision === 'reject' ? 'rejected' : 'accepted';
    if (by === proposal.by) return 'reviewer_is_proposer';
    if (this.revoked.has(by)) return 'not_permitted';
    if (proposal.final)
      return proposal.final.by === by && proposal.final.decision === decision ? outcome : 'already_reviewed';
    if (this.stage === 'completed') return 'case_closed';
    if (outcome === 'accepted') {
      if (this.holds > 0) return 'on_hold';
      if (this.revoked.has(proposal.by)) return 'proposer_revoked';
      if (proposal.revision !== this.revision) return 'stale_revision';
      if (this.pending !== id) return 'proposal_superseded';
      if (proposal.hasUnknown) return 'unknown_outcome';
      if (this.recreated) return this.#moveTo('awaiting_approval', 'records_recreated');
      this.#moveTo('completed', outcome);
    } else if (this.pending === id) this.pending = undefined;
    proposal.final = { by, decision };
    return outcome;
  }
}
