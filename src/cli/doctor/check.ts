/** One thing that was looked at. A warning matters only for some ways of starting the agent. */
export interface Check {
  subject: string;
  status: 'ok' | 'warning' | 'problem';
  detail: string;
  remedy?: string;
}

export type Result = Omit<Check, 'subject'>;

export function ok(detail: string): Result {
  return { status: 'ok', detail };
}

export function warning(detail: string, remedy: string): Result {
  return { status: 'warning', detail, remedy };
}

export function problem(detail: string, remedy: string): Result {
  return { status: 'problem', detail, remedy };
}

export function about(subject: string, ...results: (Result | false | undefined)[]): Check[] {
  return results.flatMap((result) => (result ? [{ subject, ...result }] : []));
}
