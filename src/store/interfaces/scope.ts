/** Narrows a list to what one agent may see. In a pattern, `*` is any run of characters. */
export interface Scope {
  caller: string;
  lanes: readonly string[];
  repos: readonly string[];
}
