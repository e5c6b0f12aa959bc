/** The staff of the demo identity provider. `id` is the `sub` of their tokens. */
export const demoStaff = [
  { id: 'operator', name: 'Demo operator', capabilities: ['operate', 'hold'] },
  { id: 'reviewer', name: 'Demo reviewer', capabilities: ['review'] },
  { id: 'second-reviewer', name: 'Second demo reviewer', capabilities: ['review'] },
  { id: 'administrator', name: 'Demo administrator', capabilities: ['administer', 'hold'] },
] as const;

export type DemoStaffId = (typeof demoStaff)[number]['id'];
