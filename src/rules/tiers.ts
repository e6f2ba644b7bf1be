/** The escalation ladder, weakest first. */
export const RUNGS = ["small", "mid", "reasoner", "frontier"] as const;
export type Rung = (typeof RUNGS)[number];

const RUNG_OF_TIER = {
  small: "small",
  swarm: "small",
  mid: "mid",
  executor: "mid",
  "executor-heavy": "mid",
  detached: "mid",
  reasoner: "reasoner",
  frontier: "frontier",
} as const satisfies Record<string, Rung>;

/** What a registry may call a tier. Several names share a rung, and moving between them is not an escalation. */
export type Tier = keyof typeof RUNG_OF_TIER;
export const TIERS = Object.keys(RUNG_OF_TIER) as [Tier, ...Tier[]];

export function isTier(name: string): name is Tier {
  return Object.hasOwn(RUNG_OF_TIER, name);
}

export function rungOf(tier: Tier): Rung {
  return RUNG_OF_TIER[tier];
}

/** The highest of these that is a tier. */
export function highestTier(names: (string | undefined)[]): Tier | undefined {
  return TIERS.findLast((tier) => names.includes(tier));
}

/** The tier's height on the ladder, from 0. */
export function rankOf(tier: Tier): number {
  return RUNGS.indexOf(rungOf(tier));
}
