import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { Page } from '../../schemas/common.js';
import type { Live } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { Untrusted } from './text.js';

interface Titled {
  title: string;
  children: ComponentChildren;
}

/** `top` marks the section that gives a view its title. */
export function Section(
  props: Titled & { top?: boolean; badge?: ComponentChildren; aside?: ComponentChildren },
): VNode {
  const id = useId();
  const Heading = props.top ? 'h1' : 'h2';
  return (
    <section aria-labelledby={id}>
      <header class="section-head">
        <Heading id={id}>{props.title}</Heading>
        {props.badge}
        <div class="aside">{props.aside}</div>
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ title, children, command }: Titled & { command?: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
      {command && <pre>{command}</pre>}
    </div>
  );
}

export function NoMatch({ route }: { route: Route }): VNode {
  return (
    <Empty title="Nothing matches">
      <a href={linkTo(route.path)}>Clear the filters</a> to see everything.
    </Empty>
  );
}

export function Failure({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="callout bad" role="alert">
      {children}
    </p>
  );
}

/** Old data stays on view when a refresh fails, under a line that says how old it is. */
export function Loaded<T>({
  live,
  children,
}: {
  live: Live<T>;
  children: (data: NonNullable<T>) => ComponentChildren;
}): VNode {
  const { data, error, loadedAt } = live;
  return (
    <>
      {error && (
        <Failure>
          <Untrusted text={error.message} />
          {loadedAt && `This is as of ${loadedAt.toLocaleTimeString()}.`}
        </Failure>
      )}
      {data ? children(data) : !error && <p class="loading">Loading…</p>}
    </>
  );
}

/** The API pages forwards only, so the link keeps the cursors of the pages before it. */
export function Pager({ route, page }: { route: Route; page: Page<unknown> }): VNode | null {
  const { cursor, earlier, ...filters } = route.query;
  if (!cursor && !page.next_cursor) return null;
  const trail = [...(earlier?.split(',') ?? []), ...(cursor ? [cursor] : [])];
  const linkAlong = (cursors: string[]): string =>
    linkTo(route.path, { ...filters, cursor: cursors.at(-1), earlier: cursors.slice(0, -1).join(',') });
  return (
    <nav class="pager" aria-label="Pages">
      {cursor && <a href={linkAlong([])}>First page</a>}
      {cursor && <a href={linkAlong(trail.slice(0, -1))}>Previous page</a>}
      {page.next_cursor && <a href={linkAlong([...trail, page.next_cursor])}>Next page</a>}
    </nav>
  );
}

/** Labelled values. One that is undefined is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value !== undefined);
  return (
    <dl class="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
