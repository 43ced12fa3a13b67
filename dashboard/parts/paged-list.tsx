import type { ComponentChildren, VNode } from 'preact';
import type { Page } from '../../schemas/common.js';
import type { Query } from '../lib/api.js';
import { useLive } from '../lib/live.js';
import type { Route } from '../lib/route.js';
import { type Filter, Filters, queryOf } from './filters.js';
import { Loaded, NoMatch, Pager } from './layout.js';

interface PagedListProps<T> {
  route: Route;
  /** The API's list, and the part of its query that the user does not choose. */
  source: string;
  fixed: Query;
  filters?: Filter[];
  empty: ComponentChildren;
  children(items: T[]): ComponentChildren;
}

/** One page of a list. Its filters and its cursor are in the link, so any page can be shared. */
export function PagedList<T>({ route, source, fixed, filters = [], empty, children }: PagedListProps<T>): VNode {
  const chosen = { ...queryOf(route, filters), cursor: route.query.cursor };
  const live = useLive<Page<T>>(source, { ...chosen, ...fixed });
  const nothing = Object.values(chosen).some(Boolean) ? <NoMatch route={route} /> : empty;
  return (
    <>
      {filters.length > 0 && <Filters route={route} filters={filters} />}
      <Loaded live={live}>
        {(page) => (
          <>
            {page.items.length > 0 ? children(page.items) : nothing}
            <Pager route={route} page={page} />
          </>
        )}
      </Loaded>
    </>
  );
}
