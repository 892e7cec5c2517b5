import { counted, shorten } from "../../core/text.ts";
import { listed } from "../words.ts";
import type { Description, ToolDescription } from "./describe.ts";

/** Whether a caller has a tool, and on what terms. Outputs that have colour give each its own. */
export type Mark = { readonly mark: "yes" | "approval" | "no" };
/** A list is shown with one item to a line. All text is raw. */
export type Cell = string | readonly string[] | Mark;

export interface Section {
  readonly title: string;
  readonly text?: string;
  readonly columns?: readonly string[];
  readonly rows?: readonly (readonly Cell[])[];
  /** Its cells are marks, so it is a grid even on a terminal. */
  readonly isGrid?: boolean;
}

/** A description laid out, but in no format yet. */
export interface Page {
  readonly title: string;
  readonly summary: string;
  readonly sections: readonly Section[];
}

export const isMark = (cell: Cell): cell is Mark => typeof cell === "object" && "mark" in cell;

const LONGEST_DESCRIPTION = 300;
const VERDICTS = { allow: "allowed", needs_approval: "needs approval", never: "never a tool" };

function grid(title: string, tools: readonly ToolDescription[], columns: { who: string; tools: string[] }[]): Section {
  const lists = columns.map((column) => new Set(column.tools));
  const marks = ({ name, decision }: ToolDescription) =>
    lists.map((list): Mark => ({ mark: !list.has(name) ? "no" : decision === "allow" ? "yes" : "approval" }));
  const rows = tools
    .filter(({ name }) => lists.some((list) => list.has(name)))
    .map((tool) => [tool.name, ...marks(tool)]);
  const text = rows.length === 0 ? "No tools." : undefined;
  return { title, text, isGrid: true, columns: ["Tool", ...columns.map(({ who }) => who)], rows };
}

function table<Item>(title: string, items: readonly Item[], columns: Record<string, (item: Item) => Cell>): Section[] {
  const rows = items.map((item) => Object.values(columns).map((cellOf) => cellOf(item)));
  return rows.length === 0 ? [] : [{ title, columns: Object.keys(columns), rows }];
}

function matrixOf({ tools, anonymous, matrix, grants }: Description): Section {
  const section = grid("Callers and tools", tools, [{ who: "no identity", tools: anonymous }, ...matrix]);
  const more = grants.length - matrix.length;
  const cut = more > 0 ? ` ${counted(more, "more audience")} can be found under "Who gets what".` : "";
  return {
    ...section,
    text: section.text ?? `What the grants give to every such caller. Each tool's limits still apply.${cut}`,
  };
}

export function pageOf(description: Description, { withMatrix = false } = {}): Page {
  const { tools, anonymous, callers, never, ungranted } = description;
  const asking = tools.filter(({ decision }) => decision !== "allow").length;
  const named = callers.map(({ caller, tools }) => ({ who: JSON.stringify(caller), tools }));
  const absent = [
    ...(never.length > 0 ? [`Never a tool, for anyone: ${listed(never)}.`] : []),
    ...(ungranted.length > 0 ? [`Granted to nobody: ${listed(ungranted)}.`] : []),
    "No tool exists that the policy does not name.",
  ];
  return {
    title: `What ${description.policy} allows`,
    summary: `${counted(tools.length, "tool")} granted: ${tools.length - asking} allowed within their limits, ${asking} only with approval. Policy digest ${description.digest.slice(0, 12)}.`,
    sections: [
      {
        title: "A caller with no identity",
        text: anonymous.length > 0 ? `Gets ${listed(anonymous)}.` : "Gets no tools.",
      },
      ...(named.length > 0
        ? [grid(named.length > 1 ? "These callers, side by side" : "This caller", tools, named)]
        : []),
      ...(withMatrix ? [matrixOf(description)] : []),
      ...table("Tools", tools, {
        Tool: ({ name, description: text }) => [
          name,
          ...(text ? [shorten(text.replace(/\s+/g, " "), LONGEST_DESCRIPTION)] : []),
        ],
        Verdict: (tool) => `${VERDICTS[tool.decision as keyof typeof VERDICTS]} (${tool.class})`,
        For: ({ who }) => who,
        Limits: ({ limits }) => limits,
      }),
      { title: "Absent", text: absent.join(" ") },
      ...table("Who gets what", description.grants, { Who: ({ who }) => who, Gets: ({ tools }) => tools.join(", ") }),
      ...table("Rules", description.rules, {
        Rule: ({ id }) => id,
        Covers: ({ covers }) => covers,
        Effect: ({ effect }) => effect,
        Reason: ({ reason = "" }) => reason,
      }),
      ...table("Budgets", description.budgets, {
        Budget: ({ id }) => id,
        Covers: ({ covers }) => covers,
        Limit: ({ limit }) => limit,
      }),
      ...table("Approvers", description.approvers, {
        Approver: ({ name }) => name,
        Groups: ({ groups }) => groups.join(", "),
        Tenants: ({ tenants }) => (tenants ? listed(tenants) : "all"),
        Keys: ({ keys }) => (keys === 0 ? "none yet" : String(keys)),
      }),
      ...table("Sources", description.sources, {
        Source: ({ name }) => name,
        Kind: ({ kind }) => kind,
        Terms: ({ terms }) => terms,
      }),
      ...table("Accepted warnings", description.accept, {
        Warning: ({ warning }) => warning,
        At: ({ at }) => at,
        Reason: ({ reason }) => reason,
      }),
    ],
  };
}
