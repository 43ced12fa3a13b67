import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from './api.js';
import { currentVisit, leave, type Visit } from './visit.js';

/** A view, as the URL's fragment names it: `#/goals/g1?cursor=…`. The paths themselves are the API's. */
export interface Route {
  /** `goals/g1`; empty for the overview. */
  path: string;
  query: Record<string, string>;
  visit: Visit;
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean).join('/'),
    query: Object.fromEntries(new URLSearchParams(search.join('?'))),
    visit: currentVisit(),
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    let shown = currentRoute();
    function follow(): void {
      leave(shown.visit);
      shown = currentRoute();
      setRoute(shown);
    }
    addEventListener('hashchange', follow);
    setRoute(shown);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

export function linkTo(path: string, query?: Query): string {
  return `#/${withQuery(path, query)}`;
}
