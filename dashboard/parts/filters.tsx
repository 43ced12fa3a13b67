import type { VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import type { Query } from '../lib/api.js';
import { linkTo, type Route } from '../lib/route.js';

export interface Filter {
  name: string;
  label: string;
  /** Makes it a choice: each value, with its label. */
  options?: Record<string, string>;
  time?: true;
}

/** A link holds an instant, so that it means the same in every zone; the field holds local time. */
function localTime(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}

function Field({ filter, value = '' }: { filter: Filter; value?: string }): VNode {
  const { name, label, options, time } = filter;
  const id = useId();
  const control = useRef<HTMLInputElement & HTMLSelectElement>(null);
  const shown = time ? localTime(value) : value;
  // Set only when the link changes, so that a refresh never undoes what is being typed.
  useLayoutEffect(() => {
    if (control.current) control.current.value = shown;
  }, [shown]);

  const shared = { id, name, ref: control };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options && (
        <select {...shared}>
          {Object.entries({ '': 'Any', ...options }).map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
      {time && <input {...shared} type="datetime-local" max="9999-12-31T23:59" />}
      {!options && !time && <input {...shared} autocapitalize="none" spellcheck={false} />}
    </div>
  );
}

/** The part of a link's query that the API takes for this list. */
export function queryOf(route: Route, filters: Filter[]): Query {
  return Object.fromEntries(filters.map(({ name }) => [name, route.query[name]]));
}

export function Filters({ route, filters, keep }: { route: Route; filters: Filter[]; keep?: Query }): VNode {
  function apply(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const chosen = filters.map(({ name, time }) => {
      const value = String(form.get(name)).trim();
      return [name, time && value ? new Date(value).toISOString() : value];
    });
    location.hash = linkTo(route.path, { ...keep, ...Object.fromEntries(chosen) });
  }

  return (
    <form class="filters" onSubmit={apply}>
      {filters.map((filter) => (
        <Field key={filter.name} filter={filter} value={route.query[filter.name]} />
      ))}
      <button type="submit">Filter</button>
    </form>
  );
}
