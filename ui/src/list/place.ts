let last = { filters: "", top: 0 };

/** Where the list was left. It scrolls inside the page, so the browser does not keep that for Back. */
export const scrolledTo = (filters: string): number => (last.filters === filters ? last.top : 0);

export function rememberScroll(filters: string, top: number): void {
  last = { filters, top };
}
