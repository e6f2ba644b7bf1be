import { formatCount, formatUsd } from "../base/format.ts";
import type { TaskSummary } from "../proxy/api.ts";
import { formatSpend, formatTokens } from "../rules/spend.ts";

type Spend = Pick<TaskSummary, `${"cap" | "spent" | "reserved"}_${"tokens" | "usd"}` | "unpriced_tokens">;

/** Tokens and USD, each with its cap and what is reserved against it. */
export function spendCells(spend: Spend): [tokens: string, usd: string] {
  const { spent_tokens, cap_tokens, reserved_tokens, cap_usd, reserved_usd } = spend;
  const tokens = formatTokens(spent_tokens, cap_tokens);
  const reserved = (amount: number, format: (amount: number) => string): string =>
    amount > 0 ? ` (+${format(amount)} reserved)` : "";
  return [
    tokens + reserved(reserved_tokens, formatCount),
    formatSpend(spend, cap_usd) + reserved(reserved_usd, formatUsd),
  ];
}
