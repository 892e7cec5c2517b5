// Where the person is lives in the address's fragment: `#waiting`, `#history` or `#action=ID`, as a webhook links to it.

export function linkTo(action: string): string {
  return `#${new URLSearchParams({ action })}`;
}

export function currentPlace(): { isHistory: boolean; action: string | undefined } {
  const fragment = new URLSearchParams(location.hash.slice(1));
  return { isHistory: fragment.has("history"), action: fragment.get("action") || undefined };
}
